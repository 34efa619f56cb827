from datetime import date

import pytest

from permits.register import Register

END = date(2030, 1, 1)


def make():
    reg = Register()
    reg.issue("AA11", "N", END)
    reg.issue("BB22", "S", END)
    return reg


def test_any_spelling():
    reg = make()
    reg.transfer("aa 11", "cc-33")
    assert reg.may_park("CC 33", "N", END)


def test_listing():
    reg = make()
    reg.transfer("AA11", "cc 33")
    assert reg.in_zone("N") == ["CC33"]


def test_clash():
    reg = make()
    with pytest.raises(ValueError):
        reg.transfer("AA11", "bb 22")
    assert reg.may_park("AA11", "N", END)
