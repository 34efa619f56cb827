import pytest

from routing.address import parse
from routing.table import Table


@pytest.fixture
def table():
    t = Table()
    t.add("10.0.0.0/8", "eth0")
    t.add("10.1.0.0/16", "eth1")
    return t


def test_bad_address():
    with pytest.raises(ValueError):
        parse("10.0.0.256")


def test_most_specific_wins(table):
    assert table.lookup("10.1.2.3") == "eth1"
    assert table.lookup("10.2.2.3") == "eth0"


def test_default_route(table):
    assert table.lookup("192.0.2.1") is None
    table.add("0.0.0.0/0", "wan")
    assert table.lookup("192.0.2.1") == "wan"


def test_failover(table):
    assert table.lookup("10.1.2.3") == "eth1"
    table.remove("10.1.0.0/16")
    assert table.lookup("10.1.2.3") == "eth0"
