import pytest

from orchard.blocks import Block
from orchard.plan import pump_hours, watering_plan
from orchard.water import deficit, litres_needed

OLIVES = Block("south", "olive", 200)
APPLES = Block("north", "apple", 100)


def test_dry_days_add_up():
    assert deficit(OLIVES, [(4, 0), (6, 0)]) == pytest.approx(5)


def test_no_water_needed_after_storm():
    assert litres_needed(OLIVES, [(4, 0), (2, 30)]) == 0


def test_plan_skips_blocks_under_threshold():
    assert watering_plan([OLIVES, APPLES], [(5, 0)] * 3) == {"north": 1350}


def test_plan_for_hot_spell_after_storm():
    days = [(2, 40), (8, 0), (8, 0), (8, 0)]
    assert watering_plan([OLIVES], days) == {"south": 2400}


def test_pump_hours():
    assert pump_hours({"a": 600, "b": 900}, 500) == 3
