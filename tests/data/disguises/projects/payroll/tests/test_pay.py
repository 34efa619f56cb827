import json
from pathlib import Path

import pytest

from payroll.pay import TOLERANCE, Slip, slip, summary


@pytest.fixture
def slips():
    rows = json.loads((Path(__file__).parent / "data" / "staff.json").read_text())
    return [slip(*row) for row in rows]


def test_plain_week():
    assert slip("Bo", 30, 20).gross == 600


def test_part_time():
    assert slip("Bo", 15, 20).gross == 300


def test_overtime():
    assert slip("Ada", 45, 20) == Slip("Ada", 45, 950.0)


def test_total(slips):
    assert summary(slips)["total"] == 2200


def test_mean(slips):
    assert summary(slips)["mean"] == pytest.approx(733.33, abs=TOLERANCE)
