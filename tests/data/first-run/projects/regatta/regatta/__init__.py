"""Handicap results for dinghy racing."""
