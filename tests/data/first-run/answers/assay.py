import pytest

from assay.curve import Curve, fit
from assay.samples import quantify


def test_round_trip():
    curve = Curve(0.2, 0.35)
    for c in (0, 1, 7.5):
        assert curve.concentration(curve.absorbance(c)) == pytest.approx(c)


def test_negative_intercept():
    assert Curve(4, -0.2).concentration(1.0) == pytest.approx(0.3)


def test_undiluted():
    assert quantify(fit([(0, 0.3), (10, 1.3)]), [0.8]) == pytest.approx(5)
