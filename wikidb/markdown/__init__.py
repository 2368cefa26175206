"""Text to a Document, with a range for each fact. Pure: no disk and no SQL.

`parse` is the entry point, and no content makes it raise.
"""
