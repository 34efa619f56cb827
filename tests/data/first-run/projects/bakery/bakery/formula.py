class Formula:
    """Ingredients as percentages of the flour weight."""

    def __init__(self, name, percentages):
        if percentages.get("flour") != 100:
            raise ValueError("flour must be 100%")
        self.name = name
        self.percentages = percentages

    def variant(self, name, **changes):
        """A new formula based on this one."""
        percentages = self.percentages
        percentages.update(changes)
        return Formula(name, percentages)

    def weigh(self, dough_grams):
        total = sum(self.percentages.values())
        return {
            ingredient: round(dough_grams * share / total)
            for ingredient, share in self.percentages.items()
        }
