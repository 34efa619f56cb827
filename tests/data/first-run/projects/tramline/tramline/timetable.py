from bisect import bisect_left

from .clock import to_minutes, to_text


class Timetable:
    def __init__(self, starts, offsets):
        """starts: times trams leave the terminus; offsets: minutes from there to each stop."""
        self.starts = sorted(to_minutes(start) for start in starts)
        self.offsets = dict(offsets)

    def calls_at(self, stop):
        return [start + self.offsets[stop] for start in self.starts]

    def next_tram(self, stop, now):
        """First tram at the stop at or after now, or None once the last has gone."""
        calls = self.calls_at(stop)
        index = bisect_left(self.starts, to_minutes(now))
        if index == len(calls):
            return None
        return to_text(calls[index])

    def arrival(self, origin, destination, now):
        ride = self.offsets[destination] - self.offsets[origin]
        if ride <= 0:
            raise ValueError("trams do not run in that direction")
        leaves = self.next_tram(origin, now)
        if leaves is None:
            return None
        return to_text(to_minutes(leaves) + ride)
