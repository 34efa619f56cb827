import unittest
from unittest.mock import Mock

from outbox.sending import announce, backoff, deliver
from outbox.store import connect, pending


def broken(event):
    raise RuntimeError("listener is down")


class StoreTest(unittest.TestCase):
    def setUp(self):
        self.db = connect()
        self.addCleanup(self.db.close)

    def test_empty_table(self):
        self.assertEqual(self.db.execute("select * from mail").fetchall(), [])

    def test_pending(self):
        self.db.executemany("insert into mail values ('a', ?)", [(0,)] * 7 + [(1,)])
        self.assertEqual(pending(self.db), 7)


class SendingTest(unittest.TestCase):
    def test_backoff(self):
        self.assertAlmostEqual(backoff(3), 0.8)

    def test_gives_up(self):
        transport = Mock(**{"send.side_effect": TimeoutError})
        self.assertFalse(deliver(transport, "ann@example.org"))

    def test_reset_is_retried(self):
        transport = Mock(**{"send.side_effect": [ConnectionResetError, None]})
        self.assertTrue(deliver(transport, "bob@example.org"))

    def test_broken_listener(self):
        self.assertEqual(announce([print, broken, print], "sent"), 2)
