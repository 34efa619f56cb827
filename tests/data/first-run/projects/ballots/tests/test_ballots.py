from ballots.count import tally, winner
from ballots.papers import read_papers

OPTIONS = ["park", "pool", "hall"]


def test_spoilt_papers_are_left_out():
    lines = ["park > pool", "park > park", "zoo"]
    assert read_papers(lines, OPTIONS) == [["park", "pool"]]


def test_first_round():
    assert tally([["park"], ["pool", "park"]], OPTIONS) == {"park": 1, "pool": 1, "hall": 0}


def test_outright_majority():
    assert winner([["pool"], ["pool"], ["hall"]], OPTIONS) == "pool"


def test_transfers():
    papers = [["park"]] * 4 + [["pool"]] * 3 + [["hall", "pool"]] * 2
    assert winner(papers, OPTIONS) == "pool"


def test_voters_need_not_rank_everything():
    papers = [["park"]] * 4 + [["pool"]] * 3 + [["hall"]] * 2
    assert winner(papers, OPTIONS) == "park"
