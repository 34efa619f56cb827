def read_paper(line, candidates):
    """Preferences from 'a > b > c', or None if the paper is spoilt."""
    choices = [name.strip() for name in line.split(">")]
    if len(set(choices)) != len(choices):
        return None
    if any(name not in candidates for name in choices):
        return None
    return choices


def read_papers(lines, candidates):
    papers = (read_paper(line, candidates) for line in lines)
    return [paper for paper in papers if paper]
