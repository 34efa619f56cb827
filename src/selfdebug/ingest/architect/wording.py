"""What code can tell from a wish: its clauses, the columns it names, and the words left unexplained."""

import re
from collections.abc import Iterable, Sequence

from selfdebug.ingest.plan import PlanColumn, snake

CUES = {
    "rename": "rename",
    "drop": "drop remove delete omit exclude",
    "require": "require required mandatory",
    "split": "split separate",
    "join": "join combine concatenate merge",
    "change_case": "uppercase lowercase upper lower case capitalize capitalise titlecase",
    "replace": "replace remove strip substitute",
    "map_values": "map translate recode",
    "pad": "pad padded zero zeros digits characters width",
    "default": "default fill missing empty blank",
    "nulls": "treat null missing",
    "squeeze": "collapse squeeze whitespace",
    "round": "round rounded decimal decimals places",
    "scale": "multiply times scale",
    "convert_unit": "convert",
    "in_range": "between range least most minimum maximum",
    "one_of": "one allowed either",
    "unique": "unique duplicate duplicates deduplicate",
    "assume_zone": "zone timezone utc local",
    "to_zone": "zone timezone local",
    "to_date": "date",
    "date_part": "year quarter month week day weekday",
    "from_epoch": "unix epoch",
    "from_serial": "excel serial",
}
"""The words that ask for each operation. For any other processor, they are the words of its name."""
_IDIOMS = {
    "default": r"\b(where|when|whenever|if) [\w ]*?\b(?:empty|missing|blank)\b",
    "date_part": r"\b(?:year|quarter|month|week|day|weekday) (number)\b",
}
_FILLER = (
    "a an the and of to into in as by at on with from for is are be must should it its each every all please "
    "column columns field value values new add create derive extract make convert change turn put write "
    "called named holding that space spaces comma commas dash dashes hyphen hyphens slash"
)
_SPELT = {"space": " ", "comma": ",", "dash": "-", "hyphen": "-", "slash": "/"}
_VERBS = (
    "rename|drop|remove|delete|split|join|combine|merge|make|convert|change|replace|map|pad|fill|round|multiply"
    "|add|create|derive|extract|reject|require|keep|uppercase|lowercase|capitali[sz]e|treat|strip|mask|compute"
)
_QUOTED = r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`)(?!\w)"""
_BREAK = re.compile(
    rf"{_QUOTED}|(;|\n|(?<!e\.g)\.(?: |$)|(?:,? and then|,? then|,? and|,) (?=(?:{_VERBS})\b))", re.I
)
_EXAMPLE = re.compile(rf"({_QUOTED})\s*(?:->|=>|→|becomes|gives)\s*({_QUOTED}|-?\d+(?:\.\d+)?|true|false)")
_EXAMPLE_FOLLOWS = re.compile(r"""\s*(e\.g|for example|example|as in|so |["'`])""", re.I)
_NAME = rf"""({_QUOTED}|\w+)"""
_NEW_NAME = re.compile(
    rf"\b(?:called|named) {_NAME}|^(?:add|create|derive) (?:an? |the )?(?:new )?"
    rf"(?:column {_NAME}|{_NAME} column|{_NAME} (?:from|with|as)\b)"
    rf"|\b(?:into|as) (?:an? )?(?:new )?(?:column )?{_NAME}(?: column)?$",
    re.I,
)


def clauses(want: str) -> list[str]:
    """One request each. Nothing within quotes ends a clause."""
    breaks = [found.span(1) for found in _BREAK.finditer(want) if found[1]]
    cuts = [(start, end) for start, end in breaks if not _EXAMPLE_FOLLOWS.match(want, end)]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(want)]
    return [text for start, end in zip(starts, ends, strict=True) if (text := want[start:end].strip())]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", snake(text))


def literals(clause: str) -> list[str]:
    """Its quoted texts and its other words, as written."""
    found = re.findall(rf"{_QUOTED}|[\w/+.-]*\w", clause)
    return [text[1:-1] if text[0] in "\"'`" else text for text in found]


def marks(clause: str) -> list[str]:
    """The punctuation that it quotes, or spells out."""
    spelt = [mark for name, mark in _SPELT.items() if re.search(rf"\b{name}(e?s)?\b", clause, re.I)]
    quoted = [text for text in literals(clause) if text and not words(text)]
    return list(dict.fromkeys(quoted + spelt))


def numbers(clause: str) -> list[float]:
    return [
        float(text.replace(",", "")) for text in re.findall(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?", clause)
    ]


def examples(want: str) -> list[tuple[str, str]]:
    """Pairs such as `"Ada Lovelace" -> "AL"`."""
    pairs = _EXAMPLE.findall(want)
    return [(given[1:-1], result[1:-1] if result[0] in "\"'`" else result) for given, result in pairs]


def example_types(clause: str) -> set[str]:
    """The types that the results of all its examples could have."""

    def types(result: str) -> set[str]:
        if result[0] in "\"'`":
            return {"string"}
        return {"boolean"} if result.isalpha() else {"number"} if "." in result else {"integer", "number"}

    found = [types(result) for _, result in _EXAMPLE.findall(clause)]
    return set.intersection(*found) if found else set()


def idioms(operation: str, clause: str) -> list[str]:
    """Words that this operation explains only in one phrase."""
    return re.findall(_IDIOMS[operation], clause, re.I)[:1] if operation in _IDIOMS else []


def new_name(clause: str) -> str | None:
    found = _NEW_NAME.search(clause)
    return snake(next(filter(None, found.groups()))) if found else None


def without_new_name(clause: str) -> str:
    found = _NEW_NAME.search(clause)
    start, end = found.span(found.lastindex or 0) if found else (0, 0)
    return clause[:start] + clause[end:]


def listed_names(clause: str) -> list[str]:
    """The names after `into` or `to`, as in `split name into first and last`."""
    found = re.search(
        r"\b(?:into|to|as) (?:(?:two|three|the) )?(?:columns:? )?(.+?)(?: columns?)?(?: (?:on|at|by) .*)?$",
        clause,
    )
    return [name for part in re.split(r",? and |, ", found[1]) if (name := snake(part))] if found else []


def mentioned(clause: str, columns: Sequence[PlanColumn]) -> list[PlanColumn]:
    """The columns that it names, in its order. Those before `into` or `to` win: what follows is a result."""
    clause = _EXAMPLE.sub("", clause)
    for part in (re.split(r" (?:into|to) ", clause)[0], clause):
        text = f" {' '.join(words(part))} "
        found = {}
        for column in sorted(columns, key=lambda column: -len(column.name)):
            if (phrase := f" {' '.join(words(column.name))} ") in text:
                found[text.index(phrase)] = column
                text = text.replace(phrase, " " + "#" * (len(phrase) - 2) + " ")
        if found:
            return [found[place] for place in sorted(found)]
    return []


def cues(operation: str) -> list[str]:
    return CUES.get(operation, operation.replace("_", " ")).split()


def unexplained(clause: str, explained: Iterable[str]) -> list[str]:
    """Its words that are neither filler nor among the explained ones, singular or plural."""
    known = {word.removesuffix("s") for text in explained for word in words(text)}
    return [
        word for word in words(clause) if word not in _FILLER.split() and word.removesuffix("s") not in known
    ]
