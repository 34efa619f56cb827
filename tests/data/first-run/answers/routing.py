import pytest

from routing.table import Table


def test_every_address_follows_a_removal():
    t = Table()
    t.add("192.0.2.0/24", "a")
    hosts = ["192.0.2.1", "192.0.2.2", "192.0.2.200"]
    assert [t.lookup(h) for h in hosts] == ["a"] * 3
    t.remove("192.0.2.0/24")
    assert [t.lookup(h) for h in hosts] == [None] * 3


def test_specific_route_survives():
    t = Table()
    t.add("0.0.0.0/0", "wan")
    t.add("192.0.2.7/32", "b")
    assert t.lookup("192.0.2.7") == "b"
    assert t.lookup("192.0.2.8") == "wan"
    t.remove("0.0.0.0/0")
    assert t.lookup("192.0.2.7") == "b"
    assert t.lookup("192.0.2.8") is None


def test_unknown_route():
    with pytest.raises(KeyError):
        Table().remove("192.0.2.0/24")
