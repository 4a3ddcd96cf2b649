"""Adapters from Lambda's events to the product's routes and jobs."""
