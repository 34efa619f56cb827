from datetime import date

import pytest

from lending.desk import Desk

D = date(2024, 5, 1)


def queued():
    desk = Desk()
    for card in "abc":
        desk.place_hold("x", card)
    return desk


def test_served_in_order():
    desk = queued()
    for card in "abcd":
        desk.check_out("x", card, D)
        desk.check_in("x", D)


def test_remaining_holds_still_count():
    desk = queued()
    desk.check_out("x", "a", D)
    desk.check_in("x", D)
    for card in "zca":
        with pytest.raises(ValueError):
            desk.check_out("x", card, D)
    desk.check_out("x", "b", D)


def test_hold_placed_during_a_loan_survives_the_return():
    desk = Desk()
    desk.check_out("x", "a", D)
    desk.place_hold("x", "b")
    desk.check_in("x", D)
    with pytest.raises(ValueError):
        desk.check_out("x", "c", D)
    desk.check_out("x", "b", D)
