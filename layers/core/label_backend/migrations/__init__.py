"""The database schema, and what the application's role may do in it."""
