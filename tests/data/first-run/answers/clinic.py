import pytest

from clinic.diary import Diary
from clinic.slots import Slot


def test_all_small_slots():
    slots = [Slot(a, b) for a in range(5) for b in range(a + 1, 6)]
    for x in slots:
        for y in slots:
            shared = set(range(x.start, x.end)) & set(range(y.start, y.end))
            assert bool(x.overlaps(y)) == bool(shared)


def test_cannot_book_around():
    diary = Diary()
    diary.book("checkup", 700)
    with pytest.raises(ValueError):
        diary.book("surgery", 680)


def test_gap_that_just_fits():
    diary = Diary()
    diary.book("checkup", 630)
    assert diary.first_free("surgery") == 540
