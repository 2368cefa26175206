"""Following a vault as it changes, and telling what each change broke or mended."""
