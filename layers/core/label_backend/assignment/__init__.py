"""Handing a person their next task, in either phase."""
