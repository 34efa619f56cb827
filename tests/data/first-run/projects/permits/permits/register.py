from collections import namedtuple

from .plates import normalise

Permit = namedtuple("Permit", "zone expires")


class Register:
    def __init__(self):
        self._permits = {}

    def issue(self, plate, zone, expires):
        self._permits[normalise(plate)] = Permit(zone, expires)

    def may_park(self, plate, zone, day):
        permit = self._permits.get(normalise(plate))
        return permit is not None and permit.zone == zone and day <= permit.expires

    def transfer(self, old_plate, new_plate):
        """Move a permit to the resident's new vehicle."""
        old, new = normalise(old_plate), new_plate
        if new in self._permits:
            raise ValueError("vehicle already has a permit")
        self._permits[new] = self._permits.pop(old)

    def in_zone(self, zone):
        return sorted(plate for plate, p in self._permits.items() if p.zone == zone)
