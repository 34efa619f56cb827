from freight.parcel import Parcel
from freight.quote import consignment_price, parcel_price

P = Parcel(1, (10, 10, 10))


def test_one_parcel():
    assert consignment_price([P], "overseas", express=True) == 3200
    assert parcel_price(P, "overseas", express=True) == 3200


def test_express_with_discount():
    assert consignment_price([P] * 4, "local", True) == 2520


def test_standard():
    assert consignment_price([P, P], "national") == 1180
