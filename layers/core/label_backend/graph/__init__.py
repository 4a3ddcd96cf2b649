"""The knowledge graph: reading facts, taking one back, and exporting them all."""
