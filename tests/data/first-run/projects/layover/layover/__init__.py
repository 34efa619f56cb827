"""Checks on flight itineraries."""
