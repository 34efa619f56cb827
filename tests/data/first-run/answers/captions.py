from captions.srt import parse

ONE = "1\n00:00:01,000 --> 00:00:02,000\nup\ndown"


def test_no_final_newline():
    assert parse(ONE) == [(1000, 2000, "up\ndown")]


def test_trailing_blank_lines():
    assert parse(ONE + "\n\n\n") == [(1000, 2000, "up\ndown")]


def test_empty():
    assert parse("") == []


def test_windows_line_ends():
    text = (ONE + "\n\n" + ONE + "\n").replace("\n", "\r\n")
    assert [c.text for c in parse(text)] == ["up\ndown"] * 2
