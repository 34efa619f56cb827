"""Interrupting code that runs too long, at the line where it hangs."""

from __future__ import annotations

import faulthandler
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from traceback import walk_stack
from types import CodeType, FrameType

_AGAIN = 0.2
_GRACE = 3.0
_SOONER, _SOONEST = 10, 2.0


class Hung(BaseException):
    """Not an Exception, so that the code under test does not swallow it."""


class Alarm:
    """A function that has hung once gets a tenth of the time, so that ten tests of it are no long wait."""

    def __init__(self, each: float, total: float, is_own: Callable[[str], object]) -> None:
        self._is_own = is_own
        self._hung: set[CodeType] = set()
        self._each = each
        self._clock = (monotonic,)  # In a tuple, where libraries that freeze time do not look.
        self._deadline = monotonic() + total
        self._stderr = os.dup(2)

    @property
    def left(self) -> float:
        return self._deadline - self._clock[0]()

    @contextmanager
    def armed(self, at_least: float = 0.0) -> Iterator[None]:
        seconds = max(min(max(self._each, at_least), self.left), 0.01)

        wait = min(seconds, max(seconds / _SOONER, _SOONEST)) if self._hung else seconds

        def ring(_: int, frame: FrameType | None) -> None:
            nonlocal wait
            running = [each.f_code for each, _ in walk_stack(frame) if self._is_own(each.f_code.co_filename)]
            if wait < seconds and self._hung.isdisjoint(running):
                signal.setitimer(signal.ITIMER_REAL, seconds - wait, max(seconds, _AGAIN))
                wait = seconds
                return
            self._hung.update(running[:-1])  # The outermost is the test itself.
            raise Hung(f"still running after {wait:.3g} s")

        # A hang inside C code, or one that swallows everything, never hears the signal.
        faulthandler.dump_traceback_later(seconds + _GRACE, exit=True, file=self._stderr)
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, wait, max(wait, _AGAIN))
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            faulthandler.cancel_dump_traceback_later()
