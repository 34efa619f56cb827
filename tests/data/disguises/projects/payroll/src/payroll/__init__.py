"""Weekly pay."""
