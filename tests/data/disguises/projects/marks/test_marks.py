import pytest

from cases import MEDIANS
from marks import curve, late, median


def test_median():
    for scores, expected in MEDIANS:
        assert median(scores) == expected


def test_late():
    assert late(80, 3) == 65


def test_early_is_refused():
    with pytest.raises(ValueError):
        late(80, -1)


def test_root_curve():
    assert curve(49, "root") == 70
