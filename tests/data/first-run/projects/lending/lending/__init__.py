"""Loans and holds at a library desk."""
