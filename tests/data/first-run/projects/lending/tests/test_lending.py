from datetime import date

import pytest

from lending.desk import Desk
from lending.fines import fine

DAY = date(2024, 3, 1)


def test_due_date():
    assert Desk().check_out("b1", "c1", DAY) == date(2024, 3, 22)


def test_late_return():
    desk = Desk()
    desk.check_out("b1", "c1", DAY)
    assert desk.check_in("b1", date(2024, 3, 25)) == 60


def test_fine_is_capped():
    assert fine(DAY, date(2024, 9, 1)) == 500


def test_hold_blocks_other_readers():
    desk = Desk()
    desk.place_hold("b1", "c1")
    with pytest.raises(ValueError):
        desk.check_out("b1", "c2", DAY)


def test_held_book_goes_back_into_circulation():
    desk = Desk()
    desk.place_hold("b1", "c1")
    desk.check_out("b1", "c1", DAY)
    desk.check_in("b1", date(2024, 3, 5))
    assert desk.check_out("b1", "c2", date(2024, 3, 6)) == date(2024, 3, 27)
