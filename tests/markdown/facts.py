def facts_of(document):
    """All that a document says, for comparing two parses."""
    return {name: value for name, value in vars(document).items() if name != "structure"}
