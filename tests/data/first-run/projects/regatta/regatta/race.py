YARDSTICK = {"laser": 1100, "topper": 1365, "solo": 1142}


def corrected(seconds, boat_class):
    return round(seconds * 1000 / YARDSTICK[boat_class])


def places(finishes):
    """Map each sail number to its place, from (sail, class, seconds) rows."""
    times = {sail: corrected(seconds, cls) for sail, cls, seconds in finishes}
    return {
        sail: 1 + sum(other < time for other in times.values())
        for sail, time in times.items()
    }
