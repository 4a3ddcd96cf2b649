"""Marking facts in a unit, with their evidence, and reviewing them."""
