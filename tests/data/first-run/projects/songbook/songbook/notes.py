SHARPS = "C C# D D# E F F# G G# A A# B".split()
FLATS = "C Db D Eb E F Gb G Ab A Bb B".split()


def pitch(note):
    for names in (SHARPS, FLATS):
        if note in names:
            return names.index(note)
    raise ValueError(f"unknown note: {note}")


def shift(note, steps, flats=False):
    names = FLATS if flats else SHARPS
    return names[(pitch(note) + steps) % 12]
