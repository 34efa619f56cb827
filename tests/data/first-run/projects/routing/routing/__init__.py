"""A small IPv4 routing table."""
