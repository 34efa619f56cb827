from statistics import mean


class Curve:
    """Straight line: absorbance = slope * concentration + intercept."""

    def __init__(self, slope, intercept):
        self.slope = slope
        self.intercept = intercept

    def absorbance(self, concentration):
        return self.slope * concentration + self.intercept

    def concentration(self, absorbance):
        return absorbance / self.slope - self.intercept


def fit(standards):
    """Least-squares curve through (concentration, absorbance) pairs."""
    mean_x = mean(x for x, _ in standards)
    mean_y = mean(y for _, y in standards)
    spread = sum((x - mean_x) ** 2 for x, _ in standards)
    if spread == 0:
        raise ValueError("need two different standards")
    slope = sum((x - mean_x) * (y - mean_y) for x, y in standards) / spread
    return Curve(slope, mean_y - slope * mean_x)
