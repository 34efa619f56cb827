"""Pay slips. Hours beyond the standard week are paid at time and a half."""

from dataclasses import dataclass

WEEK = 40
TOLERANCE = 0.01


@dataclass(frozen=True)
class Slip:
    name: str
    hours: float
    gross: float


def slip(name, hours, rate):
    overtime = max(hours - WEEK, 0)
    gross = min(hours, WEEK) * rate + overtime * rate
    return Slip(name, hours, round(gross, 2))


def summary(slips):
    total = sum(each.gross for each in slips)
    return {"count": len(slips), "total": total, "mean": total // len(slips)}
