import pytest

from assay.curve import Curve, fit
from assay.samples import quantify


def test_fit():
    curve = fit([(0, 0.1), (1, 0.6), (2, 1.1)])
    assert (curve.slope, curve.intercept) == pytest.approx((0.5, 0.1))


def test_fit_needs_two_levels():
    with pytest.raises(ValueError):
        fit([(1, 0.5), (1, 0.6)])


def test_saturated_wells_are_dropped():
    assert quantify(Curve(0.5, 0), [1.0, 3.4]) == pytest.approx(2)


def test_all_saturated():
    assert quantify(Curve(0.5, 0), [3.2, 3.4]) is None


def test_diluted_sample():
    curve = fit([(0, 0.1), (1, 0.6), (2, 1.1)])
    assert quantify(curve, [0.84, 0.86], dilution=10) == pytest.approx(15)
