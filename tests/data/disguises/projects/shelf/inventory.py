class Shelf:
    def __init__(self):
        self.counts = {}

    def put(self, item, count):
        assert count > 0
        self.counts[item] = count
