from payslip.hours import gross, paid_hours
from payslip.slip import make_slip, tax

WEEK = [8.5] * 5


def test_breaks():
    assert paid_hours([6, 8]) == 13.5


def test_overtime():
    assert gross(44, 10) == 460


def test_no_tax_on_low_pay():
    assert tax(200) == 0


def test_standard_slip():
    assert make_slip({"rate": 15}, WEEK) == {"gross": 600, "pension": 30, "tax": 66, "net": 504}


def test_opted_out_of_pension():
    assert make_slip({"rate": 15, "pension": 0}, WEEK)["net"] == 528
