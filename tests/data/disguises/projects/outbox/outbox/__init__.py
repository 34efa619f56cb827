"""A queue of mail."""
