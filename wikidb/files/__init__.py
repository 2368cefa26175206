"""All reading and writing of a vault's files. It knows nothing of Markdown or of the index."""
