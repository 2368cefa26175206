"""Following a vault as it changes, and reporting what each change broke or fixed."""
