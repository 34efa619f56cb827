"""Reading and retiming subtitle files."""
