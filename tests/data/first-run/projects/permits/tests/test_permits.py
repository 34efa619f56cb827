from datetime import date

import pytest

from permits.plates import normalise
from permits.register import Register

JUNE = date(2024, 6, 1)


@pytest.fixture
def register():
    reg = Register()
    reg.issue("AB12 CDE", "N", date(2024, 12, 31))
    return reg


def test_normalise():
    assert normalise("ab12-cde") == "AB12CDE"


def test_valid_only_in_own_zone(register):
    assert register.may_park("AB12CDE", "N", JUNE)
    assert not register.may_park("AB12CDE", "S", JUNE)


def test_expired(register):
    assert not register.may_park("AB12CDE", "N", date(2025, 1, 1))


def test_transfer(register):
    register.transfer("AB12 CDE", "XY70 ZZT")
    assert register.may_park("XY70 ZZT", "N", JUNE)
    assert not register.may_park("AB12 CDE", "N", JUNE)


def test_in_zone(register):
    assert register.in_zone("N") == ["AB12CDE"]
