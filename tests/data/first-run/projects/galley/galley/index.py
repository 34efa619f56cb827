from collections import defaultdict

from .ranges import format_pages


def filing_key(term):
    """Terms file alphabetically, ignoring case and a leading "The"."""
    return term.lower().lstrip("the ")


def collect(marks):
    pages = defaultdict(list)
    for term, page in marks:
        pages[term.strip()].append(page)
    return pages


def render(marks):
    pages = collect(marks)
    return [
        f"{term}, {format_pages(pages[term])}"
        for term in sorted(pages, key=filing_key)
    ]
