def shortages(bom, item, quantity, on_hand):
    missing = {}
    for part, count in bom.explode(item, quantity).items():
        gap = count - on_hand.get(part, 0)
        if gap > 0:
            missing[part] = gap
    return missing


def buildable(bom, item, on_hand):
    """How many whole units the stock on hand allows."""
    return min(
        on_hand.get(part, 0) // count
        for part, count in bom.explode(item).items()
    )
