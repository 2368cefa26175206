"""Text that shares nothing with other text, unless a test makes it so."""


def words(topic, count=60):
    return " ".join(f"{topic}w{number}" for number in range(count))


def edited(text, *places):
    """With the words at some places replaced."""
    return " ".join(w + "x" * (n in places) for n, w in enumerate(text.split(" ")))


def groups(wiki, *arguments, **options):
    return [(group.kind, *group.paths) for group in wiki.vault.duplicates(*arguments, **options)]
