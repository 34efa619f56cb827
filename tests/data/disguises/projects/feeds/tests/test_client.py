import asyncio

from feeds.client import headers, hour, titles
from feeds.testing import assert_hour


async def fetch(url):
    return "Rain \nShine\n"


def test_titles():
    assert asyncio.run(titles(fetch, "news")) == ["Rain", "Shine"]


def test_header_as_sent():
    assert headers("ETag: abc")["ETag"] == "abc"


def test_header_in_any_case():
    assert "etag" in headers("ETag: abc")


def test_afternoon():
    assert_hour(hour("3 pm"), 15)


def test_midnight():
    assert_hour(hour("12 am"), 0)
