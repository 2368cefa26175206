"""Check and query a Markdown wiki through a SQLite index."""
