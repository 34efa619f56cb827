def tally(papers, standing):
    """Each paper counts for its highest choice still standing, if it has one."""
    votes = {name: 0 for name in standing}
    for paper in papers:
        live = [name for name in paper if name in votes]
        votes[live[0]] += 1
    return votes


def winner(papers, candidates):
    standing = sorted(candidates)
    while len(standing) > 1:
        votes = tally(papers, standing)
        leader = max(standing, key=votes.get)
        if votes[leader] * 2 > sum(votes.values()):
            return leader
        standing.remove(min(standing, key=votes.get))
    return standing[0]
