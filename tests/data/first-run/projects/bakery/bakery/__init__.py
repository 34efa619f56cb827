"""Dough formulas in baker's percentages."""
