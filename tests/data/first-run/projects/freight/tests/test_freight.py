from freight.parcel import Parcel
from freight.quote import consignment_price, options, parcel_price

BOOKS = Parcel(1.2, (20, 15, 10))
PILLOWS = Parcel(1, (50, 40, 30))


def test_weight_is_rounded_up():
    assert BOOKS.chargeable_kg() == 2


def test_bulky_parcel():
    assert PILLOWS.chargeable_kg() == 12


def test_parcel_price():
    assert parcel_price(BOOKS, "national") == 680


def test_bulk_discount():
    assert consignment_price([BOOKS] * 3, "local") == 1080


def test_options():
    assert options([BOOKS, PILLOWS], "local") == {"standard": 1300, "express": 2600}
