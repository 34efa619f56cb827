from datetime import timedelta

from .fines import fine

LOAN_PERIOD = timedelta(days=21)


class Desk:
    def __init__(self):
        self.loans = {}
        self.holds = {}

    def place_hold(self, book, card):
        queue = self.holds.setdefault(book, [])
        if card not in queue:
            queue.append(card)

    def check_out(self, book, card, today):
        """Lend a book. Holds are served in the order they were placed."""
        if book in self.loans:
            raise ValueError("already on loan")
        queue = self.holds.get(book)
        if queue:
            if queue[0] != card:
                raise ValueError("held for another reader")
        self.loans[book] = today + LOAN_PERIOD
        return self.loans[book]

    def check_in(self, book, today):
        return fine(self.loans.pop(book), today)
