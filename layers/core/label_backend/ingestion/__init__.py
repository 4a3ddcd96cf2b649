"""From an uploaded file to canonical text and units."""
