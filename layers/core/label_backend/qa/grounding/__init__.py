"""Finds the numbers, dates and names in an answer that neither its facts nor their evidence hold."""
