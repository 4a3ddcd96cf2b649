"""Tenants. Operators manage them, never the API."""
