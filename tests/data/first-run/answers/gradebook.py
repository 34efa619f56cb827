from gradebook.report import letter, report


def test_on_the_boundaries():
    assert [letter(m) for m in (90, 80, 70, 60)] == list("ABCD")


def test_just_below():
    assert [letter(m) for m in (89.9, 79.9, 69.9, 59.9)] == list("BCDF")


def test_report():
    assert report({"a": {"exam": [(6, 10)]}, "b": {"exam": [(0, 10)]}}) == {"a": "D", "b": "F"}
