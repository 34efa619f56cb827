from collections import Counter


def pull_list(orders):
    """Grams of each ingredient for (formula, loaves, grams per loaf) orders."""
    totals = Counter()
    for formula, loaves, grams in orders:
        totals.update(formula.weigh(loaves * grams))
    return dict(totals)


def cost(weights, price_per_kg):
    total = sum(grams * price_per_kg.get(name, 0) for name, grams in weights.items())
    return round(total / 1000, 2)
