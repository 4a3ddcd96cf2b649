"""Who works on what, and how work moves through review."""
