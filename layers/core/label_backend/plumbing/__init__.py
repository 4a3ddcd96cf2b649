"""What every feature shares. Nothing here knows a feature."""
