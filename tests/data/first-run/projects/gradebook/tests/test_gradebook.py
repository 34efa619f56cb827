from gradebook.marks import course_mark, percent
from gradebook.report import letter, report


def test_percent():
    assert percent([(8, 10), (22, 30)]) == 75


def test_weighted_mark():
    work = {"homework": [(10, 10)], "project": [(40, 50)], "exam": [(60, 100)]}
    assert course_mark(work) == 74


def test_unmarked_categories_are_left_out():
    assert course_mark({"homework": [(9, 10)], "exam": []}) == 90


def test_letters():
    assert [letter(mark) for mark in (95, 72.5, 31)] == ["A", "C", "F"]


def test_report():
    students = {"s01": {"exam": [(40, 50)]}, "s02": {"exam": [(33, 50)]}, "s03": {}}
    assert report(students) == {"s01": "B", "s02": "D", "s03": "-"}
