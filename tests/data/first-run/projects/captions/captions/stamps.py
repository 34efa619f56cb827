import re

STAMP = re.compile(r"(\d+):(\d\d):(\d\d),(\d{3})")


def to_millis(text):
    match = STAMP.fullmatch(text.strip())
    if not match:
        raise ValueError(f"bad timestamp: {text!r}")
    hours, minutes, seconds, millis = map(int, match.groups())
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis
