DAILY_PENCE = 20
MAX_PENCE = 500


def fine(due, returned):
    """Pence owed for a late return."""
    days_late = max(0, (returned - due).days)
    return min(days_late * DAILY_PENCE, MAX_PENCE)
