from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Leg:
    origin: str
    destination: str
    departs: datetime
    arrives: datetime


def parse_leg(line):
    """Read 'ORIGIN DESTINATION departure arrival', with ISO times and offsets."""
    origin, destination, departs, arrives = line.split()
    return Leg(origin, destination, datetime.fromisoformat(departs), datetime.fromisoformat(arrives))


def minutes_between(start, end):
    return (end - start).seconds // 60
