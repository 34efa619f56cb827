"""The self-debugging strategies: what the coder is shown, and what the model thinks through first."""

import re
from collections.abc import Callable
from dataclasses import replace

from selfdebug.models import render
from selfdebug.repair.context import RoundContext
from selfdebug.values.chat import Request
from selfdebug.values.proposal import Feedback

Strategy = Callable[[RoundContext], Feedback]

_SMALL_THOUGHT, _LARGE_THOUGHT = 70, 2048
_LESSONS = 3
_RESAMPLING = 0.8


def resample(context: RoundContext) -> Feedback:
    """The control: fresh draws with no feedback."""
    return replace(context.bare(), temperature=_RESAMPLING)


def simple(context: RoundContext) -> Feedback:
    """Self-Debugging (Chen et al. 2023): only whether the code is right."""
    return replace(context.bare(), observed="This code is wrong: it fails its tests.")


def tests(context: RoundContext) -> Feedback:
    """Self-Debugging with the tests' raw output."""
    return context.informed()


def explain(context: RoundContext) -> Feedback:
    """Self-Debugging's rubber duck: the model says what the code does before it revises it."""
    feedback = context.informed()
    return replace(feedback, reasoning=_think(context, "duck", feedback))


def trace(context: RoundContext) -> Feedback:
    """The duck, walking through the values of a real run."""
    feedback = context.informed()
    feedback = replace(feedback, observed=f"{feedback.observed}\n\n{context.values()}".strip())
    return replace(feedback, reasoning=_think(context, "duck", feedback))


def critic(context: RoundContext) -> Feedback:
    """CRITIC (Gou et al. 2024): a critique that rests on the tools' output alone."""
    feedback = context.informed()
    return replace(feedback, reasoning=_think(context, "critic", feedback))


class Reflexion:
    """Shinn et al. 2023: each failed round leaves a lesson, and the latest ones go to later rounds."""

    def __init__(self) -> None:
        self._lessons: list[str] = []

    def __call__(self, context: RoundContext) -> Feedback:
        feedback = context.informed()
        if context.history.rounds:
            self._lessons.append(_think(context, "reflect", feedback))
        return replace(feedback, reasoning="\n".join(self._lessons[-_LESSONS:]))


def named(name: str) -> Strategy:
    plain = {each.__name__: each for each in (resample, simple, tests, explain, trace, critic)}
    return Reflexion() if name == "reflexion" else plain[name]


def _think(context: RoundContext, purpose: str, feedback: Feedback) -> str:
    """A call of its own. An outside agent does its own thinking."""
    if context.model is None or not feedback.suspects:
        return ""
    if not context.small and purpose == "duck":
        return ""  # A capable model chooses the function, and explains it in its own conversation.
    if purpose == "duck" and context.misses(feedback.suspects[0]):
        return ""  # It has walked through this very code, and a second walk costs as much as a try.
    prompt = render(
        __package__, f"{purpose}.jinja", feedback=feedback, suspect=feedback.suspects[0], small=context.small
    )
    tokens = _SMALL_THOUGHT if context.small else min(_LARGE_THOUGHT, context.model.context_tokens // 8)
    request = Request(
        purpose,
        prompt,
        max_tokens=tokens,
        stop=("```",) if context.small else (),
        temperature=feedback.temperature,
        seed=feedback.seed,
    )
    reply = context.model.ask(request)[0]
    if reply.cut_off and (sentences := re.match(r"(?s).*\.(?=\s)", reply.text)):
        return sentences[0].strip()
    return reply.text.strip()
