from dataclasses import dataclass

CROP_FACTOR = {"apple": 0.9, "pear": 0.8, "olive": 0.5}


@dataclass(frozen=True)
class Block:
    name: str
    crop: str
    area_m2: float

    def daily_use(self, evaporation_mm):
        return CROP_FACTOR[self.crop] * evaporation_mm
