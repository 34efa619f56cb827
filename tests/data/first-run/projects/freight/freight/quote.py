RATES = {"local": (300, 50), "national": (500, 90), "overseas": (1200, 400)}
EXPRESS_FACTOR = 2
BULK_FROM = 3
BULK_PERCENT = 10


def parcel_price(parcel, zone, express=False):
    base, per_kg = RATES[zone]
    price = base + per_kg * parcel.chargeable_kg()
    return price * EXPRESS_FACTOR if express else price


def consignment_price(parcels, zone, express=False):
    """Price in cents of parcels sent together, less any bulk discount."""
    total = sum(parcel_price(parcel, zone) for parcel in parcels)
    if len(parcels) >= BULK_FROM:
        total -= total * BULK_PERCENT // 100
    return total


def options(parcels, zone):
    return {
        "standard": consignment_price(parcels, zone),
        "express": consignment_price(parcels, zone, express=True),
    }
