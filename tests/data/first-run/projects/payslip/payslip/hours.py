STANDARD_WEEK = 40
OVERTIME_RATE = 1.5


def paid_hours(shifts):
    """Shifts longer than six hours include an unpaid half-hour break."""
    return sum(length - 0.5 if length > 6 else length for length in shifts)


def gross(hours, rate):
    overtime = max(0, hours - STANDARD_WEEK)
    return round((hours - overtime) * rate + overtime * rate * OVERTIME_RATE, 2)
