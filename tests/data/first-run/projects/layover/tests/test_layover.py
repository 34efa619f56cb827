from layover.legs import parse_leg
from layover.trip import connections, journey_minutes, too_tight

OUT = parse_leg("LHR SIN 2024-05-01T11:00+01:00 2024-05-02T07:00+08:00")
ONWARD = parse_leg("SIN SYD 2024-05-02T11:00+08:00 2024-05-02T21:00+10:00")


def test_parse():
    assert (OUT.origin, OUT.destination) == ("LHR", "SIN")


def test_direct_journey():
    assert journey_minutes([OUT]) == 780


def test_connections():
    assert connections([OUT, ONWARD]) == [("SIN", 240)]


def test_journey_with_a_change():
    assert journey_minutes([OUT, ONWARD]) == 1500


def test_tight_connection():
    early = parse_leg("SIN SYD 2024-05-02T07:30+08:00 2024-05-02T17:30+10:00")
    assert too_tight([OUT, early]) == ["SIN"]
