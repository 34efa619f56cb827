import pytest

from kitting.bom import Bom
from kitting.stock import buildable, shortages


@pytest.fixture
def bom():
    b = Bom()
    b.define("caster", {"wheel": 1, "bolt": 2})
    b.define("trolley", {"caster": 4, "deck": 1, "bolt": 6})
    return b


def test_single_level(bom):
    assert bom.explode("caster", 3) == {"wheel": 3, "bolt": 6}


def test_two_levels(bom):
    assert bom.explode("trolley") == {"wheel": 4, "deck": 1, "bolt": 14}


def test_shortages(bom):
    assert shortages(bom, "caster", 5, {"wheel": 9, "bolt": 4}) == {"bolt": 6}


def test_buildable(bom):
    assert buildable(bom, "caster", {"wheel": 9, "bolt": 7}) == 3


def test_rejects_zero_quantity(bom):
    with pytest.raises(ValueError):
        bom.define("shelf", {"board": 0})
