"""Calls to models, through a chat API or the users' own AI service."""
