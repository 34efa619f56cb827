from layover.legs import parse_leg
from layover.trip import connections, journey_minutes, too_tight

A = parse_leg("AAA BBB 2024-01-01T08:00+00:00 2024-01-01T10:00+00:00")
LATER = parse_leg("BBB CCC 2024-01-04T10:10+00:00 2024-01-04T12:00+00:00")


def test_stopover():
    assert connections([A, LATER]) == [("BBB", 4330)]
    assert too_tight([A, LATER]) == []


def test_long_journey():
    assert journey_minutes([A, LATER]) == 4560


def test_onward_flight_leaves_before_arrival():
    gone = parse_leg("BBB CCC 2024-01-01T09:30+00:00 2024-01-01T12:00+00:00")
    assert too_tight([A, gone]) == ["BBB"]
