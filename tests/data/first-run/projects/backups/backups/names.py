import re
from datetime import date

PATTERN = re.compile(r"dump-(\d{4})(\d\d)(\d\d)\.sql")


def name_for(day):
    return f"dump-{day:%Y%m%d}.sql"


def date_of(name):
    """The date in a dump's name, or None for any other file."""
    match = PATTERN.fullmatch(name)
    return date(*map(int, match.groups())) if match else None
