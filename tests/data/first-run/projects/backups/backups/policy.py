from .names import date_of


def to_keep(days, recent, monthly):
    """The `recent` newest dumps, plus the newest in each of the last `monthly` months that have one."""
    newest_first = sorted(days, reverse=True)
    by_month = {}
    for day in newest_first:
        by_month.setdefault(day.month, day)
    return set(newest_first[:recent]) | set(list(by_month.values())[:monthly])


def to_delete(names, recent=7, monthly=6):
    dumps = {}
    for name in names:
        day = date_of(name)
        if day is not None:
            dumps[day] = name
    keep = to_keep(dumps, recent, monthly)
    return sorted(name for day, name in dumps.items() if day not in keep)
