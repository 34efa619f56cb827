import pytest

from orchard.blocks import Block
from orchard.water import deficit

B = Block("x", "olive", 10)


def test_light_rain_reduces_deficit():
    assert deficit(B, [(10, 0), (10, 0), (2, 4)]) == pytest.approx(7)


def test_storm_in_the_middle():
    assert deficit(B, [(10, 0), (2, 50), (6, 0), (4, 1)]) == pytest.approx(4)


def test_ends_full():
    assert deficit(B, [(10, 0), (2, 50)]) == 0


def test_no_days():
    assert deficit(B, []) == 0
