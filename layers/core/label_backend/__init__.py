"""The product: a package for each feature, over the plumbing that they share."""

__version__ = "0.1.0"
