import pytest

from bakery.formula import Formula


def base():
    return Formula("base", {"flour": 100, "water": 60})


def test_base_is_unchanged():
    f = base()
    wet = f.variant("wet", water=80)
    assert f.percentages == {"flour": 100, "water": 60}
    assert wet.percentages == {"flour": 100, "water": 80}


def test_siblings():
    f = base()
    f.variant("a", oil=5)
    assert f.variant("b", nuts=9).percentages == {"flour": 100, "water": 60, "nuts": 9}


def test_rejected_variant():
    f = base()
    with pytest.raises(ValueError):
        f.variant("bad", flour=50)
    assert f.weigh(160) == {"flour": 100, "water": 60}
