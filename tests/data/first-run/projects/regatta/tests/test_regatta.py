from regatta.race import corrected, places
from regatta.series import scores, standings

RACES = [{11: 2, 22: 1, 33: 3}, {11: 2, 22: 1}, {11: 1, 22: 3, 33: 2}]
ENTRIES = [11, 22, 33]


def test_corrected_time():
    assert corrected(3300, "laser") == 3000


def test_slower_class_can_win():
    assert places([(1, "laser", 3300), (2, "topper", 3900)]) == {1: 2, 2: 1}


def test_non_finisher():
    assert scores(33, RACES, ENTRIES) == [3, 4, 2]


def test_standings():
    assert standings(RACES, ENTRIES) == [(22, 2), (11, 3), (33, 5)]


def test_standings_after_first_day():
    assert standings(RACES[:2], ENTRIES, discards=0) == [(22, 2), (11, 4), (33, 7)]
