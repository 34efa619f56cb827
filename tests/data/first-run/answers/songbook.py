from songbook.sheet import transpose_chord, transpose_line


def test_down():
    assert transpose_chord("D/F#", -2) == "C/E"


def test_flats():
    assert transpose_chord("Cm7/G", 3, flats=True) == "Ebm7/Bb"


def test_line():
    assert transpose_line("[F/A]la [F]la", 5) == "[A#/D]la [A#]la"
