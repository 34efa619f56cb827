from ballots.count import tally, winner


def test_exhausted_papers_count_for_nobody():
    assert tally([["c"], ["a"], ["c", "d"], ["c", "b"]], ["a", "b"]) == {"a": 1, "b": 1}


def test_only_exhausted():
    assert tally([["c"]], ["a", "b"]) == {"a": 0, "b": 0}


def test_winner():
    papers = [["d"]] + [["a"]] * 5 + [["b"]] * 4 + [["c", "b"]] * 2
    assert winner(papers, "abcd") == "b"
