"""Choosing which database dumps to keep."""
