from .slots import Slot

LENGTHS = {"vaccination": 15, "checkup": 30, "surgery": 90}


class Diary:
    def __init__(self, opens=540, closes=1020):
        self.opens = opens
        self.closes = closes
        self.booked = []

    def is_free(self, slot):
        if slot.start < self.opens or slot.end > self.closes:
            return False
        return not any(slot.overlaps(other) for other in self.booked)

    def book(self, kind, start):
        slot = Slot(start, start + LENGTHS[kind])
        if not self.is_free(slot):
            raise ValueError("that time is not available")
        self.booked.append(slot)
        return slot

    def first_free(self, kind):
        for start in range(self.opens, self.closes, 15):
            if self.is_free(Slot(start, start + LENGTHS[kind])):
                return start
        return None
