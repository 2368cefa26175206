"""The one way to change files: text edits, change sets and their patch, the journal and undo.

`refactor` and `reconcile` plan a `ChangeSet`. Only `journal` writes it.
"""
