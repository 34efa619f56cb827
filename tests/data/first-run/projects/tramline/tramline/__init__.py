"""Timetable look-ups for a tram route."""
