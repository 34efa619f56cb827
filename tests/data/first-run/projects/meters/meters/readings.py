DIAL_LIMIT = 100000


def units_between(previous, current):
    """The five-digit dial rolls over to zero."""
    for value in (previous, current):
        if not 0 <= value < DIAL_LIMIT:
            raise ValueError(f"impossible reading: {value}")
    return (current - previous) % DIAL_LIMIT
