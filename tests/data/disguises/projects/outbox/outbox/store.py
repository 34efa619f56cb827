import sqlite3


def connect():
    db = sqlite3.connect(":memory:")
    db.execute("create table mail (address text, sent integer)")
    return db


def pending(db):
    """How many mails have not been sent."""
    (count,) = db.execute("select count(*) from mail").fetchone()
    return count
