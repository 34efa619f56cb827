from collections import namedtuple

from .stamps import to_millis

Cue = namedtuple("Cue", "start end text")


def _cue(block):
    start, end = block[1].split("-->")
    return Cue(to_millis(start), to_millis(end), "\n".join(block[2:]))


def parse(source):
    """Return the cues of an SRT file. Cues are separated by blank lines."""
    cues, block = [], []
    for line in source.splitlines():
        if line.strip():
            block.append(line)
        elif block:
            cues.append(_cue(block))
            block = []
    return cues


def delay(cues, millis):
    return [Cue(cue.start + millis, cue.end + millis, cue.text) for cue in cues]
