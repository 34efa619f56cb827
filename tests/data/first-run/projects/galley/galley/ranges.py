def runs(pages):
    """Group page numbers into (first, last) runs of consecutive pages."""
    result = []
    for page in sorted(set(pages)):
        if result and page == result[-1][1] + 1:
            result[-1] = (result[-1][0], page)
        else:
            result.append((page, page))
    return result


def format_pages(pages):
    return ", ".join(
        str(first) if first == last else f"{first}-{last}"
        for first, last in runs(pages)
    )
