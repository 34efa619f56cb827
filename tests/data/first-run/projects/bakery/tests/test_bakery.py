import pytest

from bakery.formula import Formula
from bakery.orders import cost, pull_list


@pytest.fixture
def white():
    return Formula("white", {"flour": 100, "water": 68, "salt": 2})


def test_weigh(white):
    assert white.weigh(1700) == {"flour": 1000, "water": 680, "salt": 20}


def test_flour_is_required():
    with pytest.raises(ValueError):
        Formula("brine", {"water": 100})


def test_variant(white):
    assert white.variant("seeded", seeds=10).weigh(1800)["seeds"] == 100


def test_pull_list(white):
    seeded = white.variant("seeded", seeds=10)
    totals = pull_list([(white, 2, 850), (seeded, 2, 900)])
    assert totals == {"flour": 2000, "water": 1360, "salt": 40, "seeds": 100}


def test_cost():
    assert cost({"flour": 2000, "water": 1300}, {"flour": 1.2}) == 2.4
