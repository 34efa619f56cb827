import pytest

from tramline.clock import to_minutes, to_text
from tramline.timetable import Timetable


@pytest.fixture
def table():
    return Timetable(["08:00", "08:20", "08:40"], {"Depot": 0, "Market": 7, "Harbour": 18})


def test_clock_round_trip():
    assert to_text(to_minutes("07:05")) == "07:05"


def test_next_tram_from_terminus(table):
    assert table.next_tram("Depot", "08:10") == "08:20"


def test_nothing_after_last_tram(table):
    assert table.next_tram("Market", "10:00") is None


def test_arrival(table):
    assert table.arrival("Market", "Harbour", "08:03") == "08:18"


def test_wrong_direction(table):
    with pytest.raises(ValueError):
        table.arrival("Harbour", "Market", "08:00")
