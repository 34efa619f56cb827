import re


def normalise(plate):
    """Plates are compared without regard to case, spaces or hyphens."""
    cleaned = re.sub(r"[\s-]", "", plate).upper()
    if not cleaned.isalnum():
        raise ValueError(f"not a number plate: {plate!r}")
    return cleaned
