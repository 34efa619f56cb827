import pytest

from meters.readings import units_between
from meters.tariff import bill, energy_charge


def test_rollover():
    assert units_between(99990, 15) == 25


def test_impossible_reading():
    with pytest.raises(ValueError):
        units_between(10, -1)


def test_low_use():
    assert energy_charge(80) == 800


def test_summer_bill():
    assert bill(1000, 1250, 30) == {"units": 250, "energy": 3250, "total": 4450}


def test_winter_bill():
    assert bill(4000, 4520, 31) == {"units": 520, "energy": 9500, "total": 10740}
