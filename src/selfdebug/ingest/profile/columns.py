"""Decides each column's type and steps, and asks where the data cannot decide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from selfdebug.ingest.hints import Hints
from selfdebug.ingest.loader.headers import SHEET
from selfdebug.ingest.loader.source import quoted
from selfdebug.ingest.plan import PlanColumn, Step, snake, unused_name
from selfdebug.ingest.processors.text import Nulls, Trim
from selfdebug.ingest.profile.cells import MISSING, Cells, Choice, Reading
from selfdebug.ingest.profile.dates import as_date
from selfdebug.ingest.profile.numbers import as_boolean, as_number
from selfdebug.ingest.profile.outline import Outline
from selfdebug.values.verdict import Finding

_NEVER_TEXT = re.compile(r"NaN|nan|NaT|<NA>|\\N|\*{3,}|\(null\)|#[A-Z/0]+[!?]|N/a|Null")
_ALSO_TEXT = re.compile(r"(?i)none|nil|nd|missing|unknown|x|nan|nat|not .*|no data")
_IDENTIFIER = re.compile(r"(.*_)?(id|code|ref|reference|sku|version)")
_SENTINEL = r"^-9{3,}(?:[.,][09]*)?$"
_GUARDED = '^="(.*)"$'
"""How an export keeps a spreadsheet from dropping leading zeros."""
_EXAMPLES = 5


@dataclass(frozen=True)
class _Survey:
    raw: pl.Series
    cells: Cells
    """Without the missing values."""
    missing: list[str]
    choice: Choice | None
    """The best way to type the column, however poor."""

    @property
    def misfits(self) -> Cells:
        return self.cells.only(self.choice.first.values.is_null()) if self.choice else self.cells

    @property
    def is_typed(self) -> bool:
        """A few typos do not make a column text. Several values like 16a and 16b do."""
        cells, bad, total = self.cells, self.misfits, self.cells.total
        if self.choice is None or bad.total == total:
            return False
        if self.choice.convention == "date_order":
            return bad.total <= max(total / 20, min(2, total / 3))
        if self.choice.first.type == "boolean" and (bad.counts > 2).any():  # A third answer.
            return False
        if _IDENTIFIER.fullmatch(snake(bad.header)) and (bad.total or cells.matching(r"\.[0-9]*[1-9]")):
            return False  # Any text may be a code, and the codes 1.1 and 1.10 differ.
        codes = bad.only(bad.texts.str.contains(r"^(?:[0-9]+[A-Za-z]{1,2}|[A-Za-z]{1,3}-?[0-9]+)$"))
        if len(codes.texts) > 1 and codes.total > total / 200:
            return False
        return bad.total <= max(total / 20, min(1, total / 4))


def plan_columns(
    columns: Sequence[pl.Series], outline: Outline, hints: Hints
) -> tuple[list[PlanColumn], list[Finding]]:
    surveys = [_survey(values, outline) for values in columns]
    typed = [survey for survey in surveys if survey.is_typed]
    settled = _conventions(typed, hints)
    placeholders = {spelling for survey in typed for spelling in survey.missing}
    planned: dict[str, PlanColumn] = {}
    for survey in surveys:
        header = survey.cells.header
        reading, question = _decide(survey, settled, outline)
        missing = survey.missing if survey.is_typed else _missing_text(survey, placeholders)
        steps = (Step(use="trim"), Step.of("nulls", **({"also": missing} if missing else {})), *reading.steps)
        name = unused_name(
            snake(header.replace("*", "key") if outline.layout.records else header) or "column", planned
        )
        planned[name] = PlanColumn(
            name=name,
            source=header,
            type=reading.type,
            steps=steps,
            may_be_absent=header in outline.optional,
            question=question,
            examples=_examples(survey),
        )
    return list(planned.values()), [finding for survey in surveys for finding in _remarks(survey)]


def _survey(raw: pl.Series, outline: Outline) -> _Survey:
    present = Cells.of(raw.name, Nulls()(Trim()(raw)).drop_nulls())
    absent = present.texts.str.contains(f"^(?:{MISSING.pattern})$")
    cells = present.only(~absent)
    choices = []
    if cells.total and raw.name != SHEET and raw.name not in outline.arrays:
        numeric = 2 * cells.matching(r"[0-9]|\p{Sc}") > cells.total
        choices = (
            [as_date(cells, stored=outline.separator is None), as_number(cells, outline.separator)]
            if numeric
            else [as_boolean(cells)]
        )
    best = max(filter(None, choices), key=lambda choice: _merit(cells, choice), default=None)
    return _Survey(raw, cells, sorted(present.texts.filter(absent)), best)


def _merit(cells: Cells, choice: Choice) -> float:
    """A date wins over the number 20201341, which a typo has made of a date."""
    return cells.count(choice.first.values.is_not_null()) * (
        1.25 if choice.first.values.dtype.is_temporal() else 1
    )


def _conventions(surveys: Sequence[_Survey], hints: Hints) -> dict[str, str]:
    """The user's answers, or else what the columns that settle a convention agree on."""
    seen: dict[str, set[str]] = {}
    for choice in filter(None, (survey.choice for survey in surveys)):
        if choice.telling and len(choice.readings) == 1:
            seen.setdefault(choice.convention, set()).update(choice.readings)
    agreed = {convention: min(names) for convention, names in seen.items() if len(names) == 1}
    answers = {"date_order": hints.date_order, "decimal": hints.decimal}
    return agreed | {convention: answer for convention, answer in answers.items() if answer}


def _decide(survey: _Survey, settled: dict[str, str], outline: Outline) -> tuple[Reading, str]:
    """The column's reading, and the question that it leaves open."""
    cells, choice = survey.cells, survey.choice
    if cells.header in outline.arrays:
        return Reading("array", (Step(use="json_array"),), cells.texts), ""
    if choice is None or not survey.is_typed:
        decomposed = (cells.texts.str.normalize("NFC") != cells.texts).any()
        steps = [Step(use="normalize")] * decomposed
        if 2 * cells.matching(_GUARDED) > cells.total:
            steps.append(Step.of("replace", old=_GUARDED, new="$1", regex=True))
        return Reading("string", tuple(steps), cells.texts), ""
    if len(choice.readings) == 1:
        return choice.first, ""
    if (answer := settled.get(choice.convention, "")) in choice.readings:
        return choice.readings[answer], ""
    if choice.convention == "decimal":
        if choice.readings["point"].values.equals(choice.readings["comma"].values):
            return _without_thousands(choice.first), ""
        if outline.separator == "," and not cells.matching(","):
            return choice.readings["point"], ""
    return choice.first, _question(cells, choice)


def _without_thousands(reading: Reading) -> Reading:
    """Nothing shows what 1,234 would mean in this file, so a later one is rejected and not guessed at."""
    step = reading.steps[0]
    arguments = {name: value for name, value in step.arguments.items() if name != "thousands"}
    return Reading(reading.type, (Step.of(step.use, **arguments),), reading.values)


def _question(cells: Cells, choice: Choice) -> str:
    first, second, *_ = choice.readings.values()
    place = next(iter((first.values != second.values).arg_true()), first.values.is_not_null().arg_max() or 0)
    flag = "--" + choice.convention.replace("_", "-")
    meanings = " or ".join(
        f"{_shown(reading.values[place])} ({flag} {name})" for name, reading in choice.readings.items()
    )
    return (
        f"In the column {quoted(cells.header)}, is {quoted(cells.texts[place])} {meanings}? "
        "The first is assumed until the flag is passed, or the column's `question` is deleted from the plan."
    )


def _shown(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value or "invalid")


def _missing_text(survey: _Survey, placeholders: set[str]) -> list[str]:
    """In text, `None` and `-` may be values, and NA among codes is Namibia or North America."""
    among_codes = 2 * survey.cells.matching("^[A-Z]{2,5}$") > survey.cells.total
    return [
        spelling
        for spelling in survey.missing
        if _NEVER_TEXT.fullmatch(spelling)
        or (
            not among_codes
            if spelling == "NA"
            else spelling in placeholders and not _ALSO_TEXT.fullmatch(spelling)
        )
    ]


def _examples(survey: _Survey) -> tuple[str, ...]:
    good = survey.cells.texts
    if survey.choice and survey.is_typed:
        good = good.filter(survey.choice.first.values.is_not_null())
    short = good.filter(good.str.len_chars() <= 120)
    return tuple(short.gather_every(max(len(short) // _EXAMPLES, 1)).head(_EXAMPLES))


def _remarks(survey: _Survey) -> Iterator[Finding]:
    bad = survey.misfits
    if survey.choice and not survey.is_typed and 0 < bad.total < survey.cells.total / 2:
        yield Finding(
            "mixed",
            f"The column {quoted(bad.header)} stays text: most of it reads as {survey.choice.first.type}, "
            f"but {bad.total} of {survey.cells.total} values do not, such as {quoted(bad.texts[0])}.",
        )
    shares = survey.cells.only(survey.cells.texts.str.contains(r"^-?0?[.,][0-9]*[1-9]0*$"))
    if survey.is_typed and shares.total and survey.cells.matching("%"):
        yield Finding(
            "question",
            f"Is {quoted(shares.texts[0])} in the column {quoted(bad.header)} a percentage like the others, "
            "as is assumed, or a fraction? Write all its values in one way.",
            grade="review",
        )
    sentinels = survey.cells.only(survey.cells.texts.str.contains(_SENTINEL))
    if survey.is_typed and sentinels.total > 1:
        yield Finding(
            "nulls",
            f"{quoted(sentinels.texts[0])} loads as a number in the column {quoted(bad.header)}. "
            "If it means missing, add it to `also` in the column's `nulls` step.",
        )
