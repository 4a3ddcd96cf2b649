"""The whole system on one machine, without Docker or AWS."""
