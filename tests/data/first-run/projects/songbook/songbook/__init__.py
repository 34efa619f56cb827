"""Transposing chord sheets."""
