"""Uploaded files and the units that they are cut into."""
