from galley.index import collect, render
from galley.ranges import format_pages, runs


def test_runs():
    assert runs([5, 3, 4, 9]) == [(3, 5), (9, 9)]


def test_format_pages():
    assert format_pages([1, 2, 2, 7]) == "1-2, 7"


def test_collect():
    assert collect([("ink", 3), ("ink ", 8)]) == {"ink": [3, 8]}


def test_article_is_ignored():
    assert render([("paper", 2), ("The Globe", 5)]) == ["The Globe, 5", "paper, 2"]


def test_render():
    marks = [("ink", 4), ("binding", 10), ("headings", 7), ("binding", 11)]
    assert render(marks) == ["binding, 10-11", "headings, 7", "ink, 4"]
