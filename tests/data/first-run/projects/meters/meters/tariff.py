from .readings import units_between

BANDS = [(100, 10), (300, 15), (float("inf"), 25)]
DAILY_CHARGE = 40


def energy_charge(units, bands=BANDS):
    """Bands are (upper limit, pence per unit); each unit is priced in its own band."""
    charge = 0
    floor = 0
    for limit, price in bands:
        if units <= floor:
            break
        charge += (min(units, limit) - floor) * price
        floor += limit
    return charge


def bill(previous, current, days):
    units = units_between(previous, current)
    energy = energy_charge(units)
    standing = days * DAILY_CHARGE
    return {"units": units, "energy": energy, "total": energy + standing}
