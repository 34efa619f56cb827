from statistics import mean

SATURATED = 3.0


def usable(readings):
    return [value for value in readings if value < SATURATED]


def quantify(curve, readings, dilution=1):
    """Concentration of the undiluted sample, or None if every well saturated."""
    values = usable(readings)
    if not values:
        return None
    return curve.concentration(mean(values)) * dilution
