"""Each module has `write(rows, out)`."""
