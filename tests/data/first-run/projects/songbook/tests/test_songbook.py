import pytest

from songbook.notes import shift
from songbook.sheet import transpose_chord, transpose_line


def test_shift_wraps():
    assert shift("B", 1) == "C"


def test_quality_is_kept():
    assert transpose_chord("Am7", 2) == "Bm7"


def test_flat_spelling():
    assert transpose_chord("G", 3, flats=True) == "Bb"


def test_not_a_chord():
    with pytest.raises(ValueError):
        transpose_chord("Chorus/2", 1)


def test_line():
    line = "[C]Row, row, [G/B]row your [Am]boat"
    assert transpose_line(line, 2) == "[D]Row, row, [A/C#]row your [Bm]boat"
