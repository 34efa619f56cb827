import pytest

from regatta.series import net_score


def test_all_results_count():
    assert net_score([4, 1, 9, 2, 2], 0) == 18


def test_single_race():
    assert net_score([3], 0) == 3


def test_discards():
    assert net_score([4, 1, 9, 2, 2], 1) == 9
    assert net_score([4, 1, 9, 2, 2], 2) == 5


def test_too_many():
    with pytest.raises(ValueError):
        net_score([1, 2], 2)
