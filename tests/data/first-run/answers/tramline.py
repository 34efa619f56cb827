from tramline.timetable import Timetable


def make():
    return Timetable(["09:00", "09:10", "09:20"], {"A": 0, "B": 4, "C": 25})


def test_several_trams_already_under_way():
    assert make().next_tram("C", "09:21") == "09:25"


def test_exact_minute():
    assert make().next_tram("B", "09:14") == "09:14"


def test_just_missed():
    assert make().next_tram("B", "09:15") == "09:24"


def test_last_tram():
    assert make().next_tram("C", "09:44") == "09:45"
    assert make().next_tram("C", "09:46") is None
