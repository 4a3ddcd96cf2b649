"""Drafts pairs from facts with no model: a phrasebook for common predicates, and grammar for the rest."""
