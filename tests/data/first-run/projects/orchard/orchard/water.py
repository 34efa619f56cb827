def deficit(block, days):
    """Soil water deficit in mm after the given (evaporation, rain) days.

    The soil starts full. Rain that falls on full soil drains away.
    """
    total = 0.0
    for evaporation, rain in days:
        total += block.daily_use(evaporation) - rain
    return max(0.0, total)


def litres_needed(block, days):
    return round(deficit(block, days) * block.area_m2)
