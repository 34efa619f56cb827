"""Weekly pay for hourly staff."""
