from payslip.slip import make_slip, pension


def test_zero():
    assert pension(1000, 0) == 0
    assert pension(1000, 0.0) == 0


def test_default():
    assert pension(1000) == 50
    assert make_slip({"rate": 20, "pension": None}, [5])["pension"] == 5


def test_chosen():
    assert pension(1000, 8) == 80
    assert pension(1000, 0.5) == 5
