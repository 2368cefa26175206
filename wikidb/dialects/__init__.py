"""How links resolve and are spelt, and which files are notes. Pure: no disk and no SQL.

`names` has the rules for file names, `links` Obsidian's search by name, and `anchors` headings and
slugs. `layout` lists the dialects, and says which folder has which. Each is a class in a module of
its name: `obsidian` is the base, `repository` extends it, and `site` extends that for the rest.
"""
