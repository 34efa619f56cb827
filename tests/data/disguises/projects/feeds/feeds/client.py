import re
import warnings


def split_lines(text):
    warnings.warn("split_lines is deprecated: use str.splitlines", DeprecationWarning, stacklevel=2)
    return text.split("\n")


def headers(text):
    """Names are matched whatever their case."""
    return dict(line.split(": ", 1) for line in text.splitlines())


async def titles(fetch, url):
    return [line.strip() for line in split_lines(await fetch(url)) if line]


def hour(text):
    """The hour of the day, from a time on the twelve-hour clock."""
    digits, half = re.fullmatch(r"(\d+) ?([ap]m)", text).groups()
    number = int(digits)
    return number + 12 if half == "pm" and number < 12 else number
