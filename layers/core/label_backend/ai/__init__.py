"""Calls to the operator's AI service."""
