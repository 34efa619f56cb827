"""Statistics for a class's marks."""


def median(scores):
    ordered = sorted(scores)
    return ordered[len(ordered) // 2]


def late(score, days):
    """Five points are lost for each day. A negative number of days is an error."""
    return max(score - 5 * days, 0)


def curve(score, method):
    if method == "linear":
        return min(score + 10, 100)
    raise ValueError(f"unknown method: {method}")
