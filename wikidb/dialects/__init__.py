"""How links resolve and are spelt, and which files are notes. Pure: no disk and no SQL.

`names` has the rules for file names, `links` the resolver, and `anchors` headings and slugs.
"""
