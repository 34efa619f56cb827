"""Irrigation planning for orchard blocks."""
