"""The sure repairs, as a patch. Nothing here writes a note."""
