from meters.tariff import energy_charge


def test_edges():
    assert [energy_charge(u) for u in (0, 100, 101, 300, 301)] == [0, 1000, 1015, 4000, 4025]


def test_top_band():
    assert energy_charge(350) == 5250


def test_other_bands():
    assert energy_charge(45, [(10, 1), (20, 2), (30, 3), (float("inf"), 4)]) == 120
