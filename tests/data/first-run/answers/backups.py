from datetime import date

from backups.policy import to_keep


def test_same_month_in_different_years():
    days = [date(2022, 6, 3), date(2023, 6, 3), date(2023, 6, 20), date(2024, 6, 3)]
    assert to_keep(days, 0, 3) == {days[0], days[2], days[3]}


def test_one_dump_per_month():
    days = [date(y, m, d) for y in (2023, 2024) for m in range(1, 13) for d in (5, 25)]
    keep = to_keep(days, 0, 14)
    assert len(keep) == 14 and {d.day for d in keep} == {25}
    assert min(keep) == date(2023, 11, 25)


def test_recent_and_monthly():
    days = [date(2023, 12, 1), date(2023, 12, 9), date(2024, 1, 1), date(2024, 1, 2)]
    assert to_keep(days, 2, 2) == set(days[1:])
