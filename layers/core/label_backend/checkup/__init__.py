"""Which models a project would use, and whether they answer."""
