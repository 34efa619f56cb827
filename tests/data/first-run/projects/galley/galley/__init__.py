"""Back-of-book index preparation."""
