def scores(sail, races, entries):
    """A boat that did not finish scores one more than the number of entries."""
    return [race.get(sail, len(entries) + 1) for race in races]


def net_score(points, discards):
    """Total after dropping the worst `discards` results. Low scores win."""
    if not 0 <= discards < len(points):
        raise ValueError("bad number of discards")
    return sum(sorted(points)[:-discards])


def standings(races, entries, discards=1):
    table = [
        (sail, net_score(scores(sail, races, entries), discards))
        for sail in entries
    ]
    return sorted(table, key=lambda row: (row[1], row[0]))
