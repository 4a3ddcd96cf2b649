"""Question-answer pairs: drafting, editing and review."""
