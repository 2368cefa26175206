"""The part of a line that is worth showing."""

_WIDTH, _LEAD = 160, 40


def excerpt(line: str, at: int = 0) -> str:
    """A long line is cut to what is around the offset `at`."""
    start = 0 if len(line) <= _WIDTH else max(0, min(at - _LEAD, len(line) - _WIDTH))
    if start:
        start = line.find(" ", start, at) + 1 or start
    end = start + _WIDTH
    return "…" * (start > 0) + " ".join(line[start:end].split()) + "…" * (end < len(line))
