"""Appointment diary for a veterinary clinic."""
