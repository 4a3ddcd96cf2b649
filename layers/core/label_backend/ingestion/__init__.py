"""From an uploaded file to its canonical form and units."""
