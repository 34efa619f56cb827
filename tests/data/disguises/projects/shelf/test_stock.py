from inventory import Shelf


def test_deliveries_add_up():
    shelf = Shelf()
    shelf.put("nails", 40)
    shelf.put("nails", 25)
    assert shelf.counts == {"nails": 65}
