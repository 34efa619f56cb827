"""The Architect: from the task to a valid plan. A small model is asked for one piece of Python at a time."""

import builtins
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from selfdebug.build import signatures
from selfdebug.build.plan import BuildPlan, Unit, is_package, objection
from selfdebug.build.user_tests import UserTests
from selfdebug.models import MalformedReplyError, Model, ask_for, render
from selfdebug.values.chat import Request

_TRIES, _RETRY_TEMPERATURE = 4, 0.7
_MOST_SMALL_UNITS = 6

Piece = TypeVar("Piece")


class _Draft(BaseModel):
    units: list[Unit]


@dataclass(frozen=True)
class BuildArchitect:
    model: Model
    task: str
    own: UserTests
    folder_name: str
    seed: int

    def plan(self) -> BuildPlan:
        if self.model.small:
            names = self.own.names or self._ask("names", '__all__ = ["', _names, stop=("]",), tokens=60)
            draft = _Draft(units=[self._unit(name, names) for name in names])
            if reason := self._objection(draft):
                raise self._failure(reason)
            return self._plan(draft.units)
        prompt = render(__package__, "plan.jinja", task=self.task, own=self.own, types=signatures.IMPORTED)
        request = Request(
            "architect", prompt, max_tokens=min(8192, self.model.context_tokens // 2), seed=self.seed
        )
        return self._plan(ask_for(self.model, request, _Draft, check=self._objection).units)

    def _objection(self, draft: _Draft) -> str | None:
        try:
            return self.own.objection(self._plan(draft.units))
        except ValidationError as error:
            return objection(error)

    def _plan(self, units: Sequence[Unit]) -> BuildPlan:
        folder = re.sub(r"[^a-z0-9]+", "_", self.folder_name.lower()).strip("_")
        wanted = units[0].slug if len(units) == 1 else folder
        package = next(filter(is_package, (self.own.package, wanted, f"{wanted}_lib", "built")))
        return BuildPlan(task=self.task, package=package, units=tuple(units))

    def _unit(self, name: str, names: Sequence[str]) -> Unit:
        def checked(text: str) -> str:
            lines = re.findall(r"(?m)^(?:class .*|(?: {4})?def (?!_[a-z]).*)", text)
            unit = Unit(signature="\n".join(lines), contract=name)
            if self._plan([unit]).units[0].name != name:
                raise ValueError(f"the unit must be named {name}")
            return unit.signature

        if name[0].isupper():
            start = f"class {name}:\n    def"
            signature = self._ask("signature", start, checked, stop=("```", "\n\n\n"), tokens=300, name=name)
        else:
            signature = self._ask("signature", f"def {name}(", checked, stop=("\n",), tokens=80, name=name)
        opening = signature.partition("\n")[0].removesuffix(":") + ':\n    """'
        contract = self._ask("signature", opening, _sentence, stop=('"""', "\n\n"), tokens=80, name=name)
        # It invents edge cases and errors when asked for them, so only those of the task are kept.
        errors = []
        for sentence in re.split(r"(?<=[.;])\s+", self.task):
            is_about_unit = len(names) == 1 or name in sentence
            if is_about_unit and re.search(r"\b[A-Z]\w+Error\b", sentence):
                errors.append(sentence)
        return Unit(signature=signature, contract=contract, errors=tuple(errors))

    def _ask(
        self,
        piece: str,
        start: str,
        read: Callable[[str], Piece],
        *,
        stop: tuple[str, ...],
        tokens: int,
        name: str = "",
    ) -> Piece:
        """Have the model go on from the code `start`, until `read` raises no ValueError at what it wrote."""
        uses = [line.strip() for line in self.own.text.split("\n") if name and f"{name}(" in line][:3]
        prompt = render(__package__, f"{piece}.jinja", task=self.task, name=name, uses=uses)
        for attempt in range(_TRIES):
            request = Request(
                "architect",
                prompt,
                prefill=f"```python\n{start}",
                stop=stop,
                max_tokens=tokens,
                temperature=_RETRY_TEMPERATURE if attempt else 0.0,
                seed=self.seed * _TRIES + attempt,
            )
            try:
                return read(self.model.ask(request)[0].text.removeprefix("```python\n"))
            except ValueError as error:
                reason = objection(error) if isinstance(error, ValidationError) else str(error)
        raise self._failure(reason)

    def _failure(self, reason: str) -> MalformedReplyError:
        return MalformedReplyError(
            f"{self.model.name} gave no usable plan: {reason}.",
            "Put the signatures in the task, write a plan for --plan, or name a stronger --architect.",
        )


def _names(text: str) -> tuple[str, ...]:
    found = {name.lower().replace("_", ""): name for name in re.findall(r'"([A-Za-z]\w*)"', text, re.ASCII)}
    names = tuple(name for name in found.values() if name != "main" and not name.startswith("test"))
    # Beside its own names it lists the built-in ones that it means to use.
    names = tuple(name for name in names if not hasattr(builtins, name)) or names
    if not 0 < len(names) <= _MOST_SMALL_UNITS:
        raise ValueError(f"it must name 1 to {_MOST_SMALL_UNITS} units")
    return names


def _sentence(text: str) -> str:
    """The docstring's first paragraph, which cannot hold code that the Tester should not see."""
    paragraph = re.split(r"\n\s*(?:\n|:param|Args:|Parameters|>>>)", text.partition('"""')[2].strip())[0]
    if not re.search(r"[^\W\d]{2}", paragraph):
        raise ValueError("the contract must say what the unit does")
    return " ".join(paragraph.split())
