from kitting.bom import Bom
from kitting.stock import buildable, shortages


def make():
    b = Bom()
    b.define("door", {"screw": 3, "panel": 1})
    b.define("drawer", {"screw": 4, "panel": 2})
    b.define("unit", {"screw": 1, "door": 2, "drawer": 1})
    b.define("kitchen", {"unit": 2, "door": 1})
    return b


def test_shared_parts():
    assert make().explode("unit", 2) == {"screw": 22, "panel": 8}


def test_three_levels():
    assert make().explode("kitchen") == {"screw": 25, "panel": 9}


def test_stock():
    assert buildable(make(), "unit", {"screw": 30, "panel": 100}) == 2
    assert shortages(make(), "unit", 1, {"screw": 10, "panel": 4}) == {"screw": 1}
