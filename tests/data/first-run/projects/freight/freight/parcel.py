import math
from dataclasses import dataclass

CM3_PER_KG = 5000


@dataclass(frozen=True)
class Parcel:
    kg: float
    size_cm: tuple

    def chargeable_kg(self):
        """The greater of real and volumetric weight, rounded up."""
        return math.ceil(max(self.kg, math.prod(self.size_cm) / CM3_PER_KG))
