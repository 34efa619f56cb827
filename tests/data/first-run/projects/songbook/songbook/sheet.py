import re

from .notes import shift

CHORD = re.compile(r"([A-G][#b]?)([^/]*)(?:/([A-G][#b]?))?")
MARKED = re.compile(r"\[([^\]]+)\]")


def transpose_chord(chord, steps, flats=False):
    """Move a chord such as 'Am7' or 'D/F#' by a number of semitones."""
    match = CHORD.fullmatch(chord)
    if not match:
        raise ValueError(f"not a chord: {chord}")
    root, quality, bass = match.groups()
    result = shift(root, steps, flats) + quality
    if bass:
        result += "/" + bass
    return result


def transpose_line(line, steps, flats=False):
    return MARKED.sub(lambda m: f"[{transpose_chord(m[1], steps, flats)}]", line)
