from datetime import date

from backups.names import date_of, name_for
from backups.policy import to_delete, to_keep


def test_name_round_trip():
    assert date_of(name_for(date(2024, 2, 9))) == date(2024, 2, 9)


def test_other_files_are_left_alone():
    assert to_delete(["notes.txt", "dump-20240101.sql"], recent=1, monthly=0) == []


def test_recent():
    days = [date(2024, 5, d) for d in range(1, 6)]
    assert to_keep(days, 2, 0) == {date(2024, 5, 4), date(2024, 5, 5)}


def test_one_per_month():
    names = ["dump-20240310.sql", "dump-20240328.sql", "dump-20240402.sql"]
    assert to_delete(names, recent=1, monthly=2) == ["dump-20240310.sql"]


def test_long_retention():
    names = [name_for(date(y, m, 1)) for y in (2023, 2024) for m in range(1, 13)]
    assert to_delete(names, recent=1, monthly=22) == ["dump-20230101.sql", "dump-20230201.sql"]
