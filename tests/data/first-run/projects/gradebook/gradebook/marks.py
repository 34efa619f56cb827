WEIGHTS = {"homework": 20, "project": 30, "exam": 50}


def percent(results):
    earned = sum(score for score, _ in results)
    possible = sum(out_of for _, out_of in results)
    return 100 * earned / possible


def course_mark(work, weights=WEIGHTS):
    """Weighted mark so far, from lists of (score, out of) in each category.

    Categories with nothing marked yet are left out.
    """
    total = 0
    counted = 0
    for category, weight in weights.items():
        if work.get(category):
            total += percent(work[category]) * weight
            counted += weight
    return round(total / counted, 1) if counted else None
