import pytest

from captions.srt import Cue, delay, parse
from captions.stamps import to_millis

SAMPLE = """1
00:00:01,000 --> 00:00:02,500
Good evening.

2
00:00:03,000 --> 00:00:05,000
Here is the news.
"""


def test_timestamp():
    assert to_millis("01:02:03,004") == 3723004


def test_bad_timestamp():
    with pytest.raises(ValueError):
        to_millis("1.5")


def test_first_cue():
    assert parse(SAMPLE)[0] == Cue(1000, 2500, "Good evening.")


def test_texts():
    assert [cue.text for cue in parse(SAMPLE)] == ["Good evening.", "Here is the news."]


def test_delay():
    assert delay([Cue(0, 900, "Hi")], 250) == [Cue(250, 1150, "Hi")]
