"""Instant-runoff counts for committee elections."""
