"""Residents' parking permits."""
