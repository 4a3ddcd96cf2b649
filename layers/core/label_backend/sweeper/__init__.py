"""Scheduled upkeep: lost messages, stale claims and audit partitions."""
