from dataclasses import dataclass


@dataclass(frozen=True)
class Slot:
    """Minutes since midnight. One slot may start as another ends."""

    start: int
    end: int

    def overlaps(self, other):
        return other.start <= self.start < other.end or other.start < self.end <= other.end
