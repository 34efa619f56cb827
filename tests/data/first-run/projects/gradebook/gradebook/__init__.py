"""Course marks and letter grades."""
