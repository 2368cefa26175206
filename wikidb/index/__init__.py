"""The SQLite index: opening it, and keeping it equal to the files."""
