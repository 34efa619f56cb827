"""Tells the rows of a table from what people write around them."""

import re
from collections.abc import Sequence

from .source import Record

UNITS = (
    r"%|‰|°[CF]?|[kmµ]?g|t|lbs?|oz|[kcmµ]?m[²³23]?|ft|mi|ha|[mc]?[lL]|m?s|sec|min|h|hrs?|hours|days|years"
    r"|km/h|m/s|mph|[kMG]?Wh?|[kMGT]B|[hk]?Pa|ppm|kcal|pcs"
)
CURRENCIES = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪₫฿]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD"
)
TOTAL = re.compile(
    r"\W*((grand|sub|overall)[ -]?)?(totals?|sum|summe|gesamt(summe)?|insgesamt"
    r"|totale|totaal|итого|合计|合計)"
    r"( \(.*\)| general| général| amount| rows| records)?\W*",
    re.IGNORECASE,
)
_SUM = re.compile(r"\b(sub)?totals?(\W*$|:| (for|of|all)\b| \d)", re.IGNORECASE)
_UNIT = re.compile(
    rf"[(\[].*[)\]]|(in )?({UNITS}|{CURRENCIES})(/({UNITS}))?|:?[-=_]+:?|UTC|m?bar"
    r"|(?i:units?|number|anzahl|persons|per ?cent|thousands|millions|deg(rees?)?([ _]\w+|[CF])?"
    r"|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}|hh:mm(:ss)?)"
)
_FOOTNOTE = re.compile(r"\W*\w{0,2}\W* [^\W\d].*")
_NOTE = re.compile(
    r"#+ |[*©†]|```|\(\d+ rows?|\[\w+\]|-{3}|={3}|_{3}"
    r"|(data )?(sources?|notes?|footnotes?|quelle|stand|fuente|fonte|legend)\s*(\d*\s*[:.]|$)"
    r"|(generated|exported|printed|(last )?updated|copyright|end of|page \d|(row|record) count)\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(rf"[\W\d]*({UNITS}|{CURRENCIES})?[\W\d]*")


def is_units(record: Record) -> bool:
    """Whether the row under the header gives units, or rules the header off."""
    filled = record.filled
    return (
        bool(filled) and all(map(_UNIT.fullmatch, filled)) and (len(record.cells) > 2 or len(filled[0]) > 1)
    )


def footer_start(tail: Sequence[Record], columns: int) -> int:
    """Where the notes and totals begin among the last records of a table that has so many columns.

    A row with a cell or two may be data. It is a note if it reads like one, or follows a heading or a gap.
    """
    start = len(tail)
    gaps = {place for place in range(1, len(tail)) if tail[place].row > tail[place - 1].next_row}
    if 2 * len(gaps) > len(tail):  # The whole file is double-spaced.
        gaps.clear()
    for place, record in reversed(list(enumerate(tail))):
        if not record.filled:  # It could not be split, as when a note is quoted over several lines.
            continue
        sparse = len(record.filled) <= min(2, columns // 2)
        if _is_heading(record, columns) or (sparse and place in gaps):
            start = place
        elif _is_total(record, tail[:place]) or _is_prose(record, columns):
            start = place if start == place + 1 else start
        elif not (sparse or _is_footnote(record, columns)):
            break
    return start


def _is_heading(record: Record, columns: int) -> bool:
    filled = record.filled
    if _NOTE.match(filled[0]) and ": " in filled[0] and (record.fault or ", ".join(filled) in record.raw):
        return True  # A note that its own commas have cut up.
    signs = [filled[0].endswith(":"), bool(_NOTE.match(filled[0]))]
    return len(filled) <= 2 and (any(signs) if len(filled) < columns else all(signs))


def _is_footnote(record: Record, columns: int) -> bool:
    """A mark such as `1` or `(a)` in one cell, and words in the next."""
    return len(record.filled) == 2 < columns and bool(_FOOTNOTE.fullmatch(" ".join(record.filled)))


def _is_prose(record: Record, columns: int) -> bool:
    count = len(record.filled[0].split())
    if len(record.filled) != 1 or columns == 1:  # Its own commas may have cut it up.
        return count > 6 and len(record.filled) < columns and ", ".join(record.filled) in record.raw
    return count > 6 or (
        count > 2 and (len(record.cells) == 1 or bool(re.search(r"[.:\d]", record.filled[0])))
    )


def _is_total(record: Record, above: Sequence[Record]) -> bool:
    """A last row of sums. Where `Total` also labels rows far above, it is a category like any other."""
    label, *figures = record.filled
    if not all(map(_FIGURE.fullmatch, figures)) or any(other.filled[:1] == [label] for other in above):
        return False
    if TOTAL.fullmatch(label):
        return True
    # A looser label, or none, must be on a row that is emptier than any other.
    fewest = min((len(other.filled) for other in above), default=0)
    if _SUM.search(label):
        return bool(figures) and len(record.filled) < fewest
    unlabelled = not (record.cells[0] or "").strip() and bool(_FIGURE.fullmatch(label))
    return unlabelled and not record.fault and len(above) > 1 and 2 * len(record.filled) <= fewest
