from galley.index import render


def order(*terms):
    return [line.rsplit(",", 1)[0] for line in render([(t, 1) for t in terms])]


def test_word_after_article():
    assert order("The Times", "paper", "The Echo", "fonts") == ["The Echo", "fonts", "paper", "The Times"]


def test_words_that_begin_like_the_article():
    assert order("theatre", "binding", "Thesis", "tables") == ["binding", "tables", "theatre", "Thesis"]


def test_article_inside_a_term():
    assert order("on the air", "on paper") == ["on paper", "on the air"]
