"""Parcel delivery quotes."""
