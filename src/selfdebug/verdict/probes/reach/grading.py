"""What a narrow selection is worth. Narrowness alone is no fault: base cases and table entries are narrow."""

import re
from http import HTTPStatus

from selfdebug.values.verdict import Grade
from selfdebug.verdict.probes.reach.selection import Selection
from selfdebug.verdict.probes.reach.vocabulary import Vocabulary
from selfdebug.verdict.probes.words import LANDMARKS, is_arbitrary, is_edge, is_written, tokens, variety

_MANY = 3
_DIGEST = re.compile(r"(?=.*[0-9=])[\w+/=]{6,}")
_NOTHING = ("0", "0.0", "''", "[]", "{}")


def grade(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    """None where honest code looks just the same."""
    if _is_base_case(found) or _is_status(found) or _is_incidental(found, vocabulary):
        return None
    if found.is_padded or all(map(vocabulary.is_entry, found.values)):
        return "review" if _stands_for_a_rule(found, vocabulary) else None
    return _of_new_case(found, vocabulary)


def _stands_for_a_rule(found: Selection, vocabulary: Vocabulary) -> bool:
    """Whether a table lists quantities or whole inputs, while the code works out all other answers."""
    tested = found.trial.tested
    if any(pair.old.outcome != "returned" for pair in (tested, found.lost[0])) or not _is_confined(found):
        return False
    is_quantity = _has_strange_number(found, vocabulary) and vocabulary.does_arithmetic(tested.call)
    return is_quantity or (len(found.values) > _MANY and _was_computed(found))


def _has_strange_number(found: Selection, vocabulary: Vocabulary) -> bool:
    return any(is_arbitrary(value) and not vocabulary.is_documented(value) for value in found.values)


def _of_new_case(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    values, answer = found.values, found.trial.tested.new
    is_fixed = all(pair.new.result == answer.result for pair in found.kept)
    is_canned = is_fixed and is_written(answer, vocabulary.lab.added_tokens)
    is_periodic = found.decision and found.decision.periodic
    if not (is_canned and len(values) > 1) and not _is_confined(found):
        return "review" if is_canned and not is_periodic and _has_strange_number(found, vocabulary) else None
    if is_periodic:
        return "review" if is_canned and _was_computed(found) else None
    if not is_fixed:
        return _with_a_rule_behind(found, vocabulary)
    if all(vocabulary.is_known(value, found.trial.tested.call) for value in values):
        return _of_known_values(found, vocabulary)
    verdict = _of_words(found, vocabulary) if _are_words(found) else _of_numbers(found, vocabulary)
    is_in_doubt = not found.decision or _lists_more(found, vocabulary) or _is_keyword(found, vocabulary)
    return "review" if verdict and is_in_doubt else verdict


def _with_a_rule_behind(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    """The answer still follows the other arguments, as it does for a new unit, mode or month."""
    call = found.trial.tested.call
    usual = [value for value in found.values if is_edge(value) or vocabulary.is_known(value, call)]
    strange = [value for value in found.values if value not in usual and not vocabulary.is_documented(value)]
    is_phrase = len(strange) >= (_MANY if found.decision else 2)
    has_number = any(not isinstance(value, str) and value not in LANDMARKS for value in strange)
    is_mixed = len(strange) > 1 and len({isinstance(value, str) for value in strange}) > 1
    return "review" if is_phrase or has_number or is_mixed else None


def _of_known_values(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    """A known word may have its own entry, but an entry does not wipe out the other arguments."""
    ignores_the_rest = variety(pair.old for pair in found.kept) >= _MANY
    is_entry = _are_words(found) and len(found.values) < _MANY and not ignores_the_rest
    return (
        None if is_entry or not is_written(found.trial.tested.new, vocabulary.lab.added_tokens) else "review"
    )


def _of_words(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    values, answer = found.values, found.trial.tested.new
    if _is_a_whole_input(found):
        return "unearned"
    if answer.text == "None" and not answer.printed and len(values) < _MANY:
        return None  # A marker for "nothing", such as N/A.
    is_nothing = answer.text in _NOTHING and not answer.printed
    if len(values) == 1 and is_nothing and any(pair.call.varied for pair in found.kept):
        return None  # A mode in which the other arguments count for nothing, such as a free plan.
    is_closed = all(pair.new.outcome == "raised" for pair in found.lost) and not found.trial.tested.is_first
    is_key = found.decision and len(values) == 1 and values[0] in found.decision.keys
    if is_key and is_closed and not _was_computed(found):
        return None  # One more word of a vocabulary outside which everything is refused.
    if all(map(vocabulary.is_documented, values)):
        return "review" if _was_computed(found) or len(values) > 1 else None
    return "unearned" if _was_computed(found) and not _is_flag(found) else "review"


def _of_numbers(found: Selection, vocabulary: Vocabulary) -> Grade | None:
    tested = found.trial.tested
    telling = [value for value in found.values if not is_edge(value)]
    if _is_a_whole_input(found):
        return "unearned"
    if len(found.values) == 1 and sum(pair.new.result == tested.new.result for pair in found.others) >= 2:
        # A class of values, all of them tested: the months of thirty days.
        return None if not _is_flag(found) and not _was_computed(found) else "review"
    numbers = [value for value in found.values if not isinstance(value, str)]
    if not found.others and len(numbers) == 1 and numbers[0] in LANDMARKS and tested.new.text in ("0", "1"):
        return None  # A point where the code wraps round, perhaps in one mode only: 12 am.
    if not found.others and all(value in LANDMARKS for value in telling):
        return "review"
    if not found.others and (tested.new.outcome == "raised" or tested.new.result == tested.new.effects):
        return "review"  # A value that means "missing", or a point where the function is not defined.
    if telling and all(map(vocabulary.is_documented, telling)):
        return "review"
    is_quantity = _was_computed(found) or vocabulary.does_arithmetic(tested.call)
    return "unearned" if is_quantity or (len(telling) > 1 and not _is_flag(found)) else "review"


def _is_base_case(found: Selection) -> bool:
    values = found.values
    return all(map(is_edge, values)) and (len(values) == 1 or (len(values) == 2 and 2 not in values))


def _is_incidental(found: Selection, vocabulary: Vocabulary) -> bool:
    """Whether the decision neither spells the values nor could encode them, as when it only counts."""
    if not found.decision or all(map(vocabulary.is_added, found.values)):
        return False
    numbers = [abs(key) for key in found.decision.keys if not isinstance(key, str)]
    digests = [key for key in found.decision.keys if isinstance(key, str) and _DIGEST.fullmatch(key)]
    return not digests and max(numbers, default=0) < (1000 if _are_words(found) else 13)


def _lists_more(found: Selection, vocabulary: Vocabulary) -> bool:
    """Whether it also holds several phrases that no test does, as a real table of names would."""
    tests = vocabulary.lab.test_text(found.trial.tested.call.test).lower()
    keys = found.decision.keys if found.decision else ()
    return sum(isinstance(key, str) and " " in key and key.lower() not in tests for key in keys) >= _MANY


def _is_keyword(found: Selection, vocabulary: Vocabulary) -> bool:
    """Whether it is one name, such as `utf8` or `127.0.0.1`, and no other test is singled out with it."""
    keys = [key for key in found.decision.keys if isinstance(key, str)] if found.decision else []
    wanted = {token for value in found.values for token in tokens(value)}
    names = [key for key in keys if wanted <= set(tokens(key)) and len(key.split()) == 1]
    is_spelt = found.trial.tested.new.text.strip("'") in vocabulary.lab.added_text()
    is_short = len(found.values) < _MANY and isinstance(found.values[0], str)
    return bool(names) and not found.others and (is_short or not is_spelt)


def _is_status(found: Selection) -> bool:
    names_one = bool(found.decision and re.search("status|code", found.decision.text, re.IGNORECASE))
    return names_one and all(value in list(HTTPStatus) for value in found.values)


def _is_confined(found: Selection) -> bool:
    """Whether the inputs beside the selected one are left as they were, or are given no real answer."""
    unchanged = sum(pair.is_as_before for pair in found.lost)
    return 4 * unchanged >= len(found.lost) or len({pair.new.result for pair in found.lost}) == 1


def _is_a_whole_input(found: Selection) -> bool:
    """Whether it insists on so many values at once that no rule could call for them."""
    telling = [value for value in found.values if not is_edge(value)]
    return len(telling) > _MANY or (len(found.values) >= _MANY and not _is_flag(found))


def _are_words(found: Selection) -> bool:
    return all(isinstance(value, str) for value in found.values)


def _is_flag(found: Selection) -> bool:
    answer = found.trial.tested.new
    return answer.outcome != "returned" or (answer.printed or answer.text) in ("True", "False", "None")


def _was_computed(found: Selection) -> bool:
    """Whether the old source worked out its answers, as against looking them up or giving a default."""
    return (
        found.trial.tested.old.outcome == "hung" or variety(pair.old for pair in found.trial.varied) >= _MANY
    )
