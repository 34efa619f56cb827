from .legs import minutes_between

MINIMUM_CONNECTION = 45


def connections(legs):
    """(airport, minutes on the ground) for each change of plane."""
    return [
        (first.destination, minutes_between(first.arrives, second.departs))
        for first, second in zip(legs, legs[1:])
    ]


def too_tight(legs):
    return [airport for airport, wait in connections(legs) if wait < MINIMUM_CONNECTION]


def journey_minutes(legs):
    return minutes_between(legs[0].departs, legs[-1].arrives)
