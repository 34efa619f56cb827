"""Reads news feeds."""
