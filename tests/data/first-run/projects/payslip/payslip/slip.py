from .hours import gross, paid_hours

DEFAULT_PENSION = 5
TAX_FREE = 240
TAX_RATE = 0.2


def pension(pay, percent=None):
    """Staff who have not chosen a percentage pay the default one."""
    if not percent:
        percent = DEFAULT_PENSION
    return round(pay * percent / 100, 2)


def tax(pay):
    return round(max(0, pay - TAX_FREE) * TAX_RATE, 2)


def make_slip(employee, shifts):
    pay = gross(paid_hours(shifts), employee["rate"])
    saved = pension(pay, employee.get("pension"))
    owed = tax(pay - saved)
    return {"gross": pay, "pension": saved, "tax": owed, "net": round(pay - saved - owed, 2)}
