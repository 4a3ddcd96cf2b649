"""Readers of users' files. Only the workers that open files carry this layer."""
