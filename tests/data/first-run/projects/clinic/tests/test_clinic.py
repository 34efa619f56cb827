import pytest

from clinic.diary import Diary
from clinic.slots import Slot


def test_book():
    assert Diary().book("checkup", 600) == Slot(600, 630)


def test_double_booking():
    diary = Diary()
    diary.book("checkup", 600)
    with pytest.raises(ValueError):
        diary.book("checkup", 615)


def test_after_closing():
    with pytest.raises(ValueError):
        Diary().book("surgery", 960)


def test_first_free_follows_on():
    diary = Diary()
    diary.book("checkup", 540)
    assert diary.first_free("vaccination") == 570


def test_first_free_for_surgery():
    diary = Diary()
    diary.book("vaccination", 570)
    assert diary.first_free("surgery") == 585
