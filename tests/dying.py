"""A script's part that kills it, with no clean-up, just before its Nth change to the vault."""

# The script must have imported os and sys, and set `root` and `last`.
DIE_AT_LAST = """
calls = 0

def count(event, arguments):
    global calls
    is_write = event == "open" and arguments[2] & os.O_CREAT
    is_change = is_write or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
    if is_change and str(arguments[0]).startswith(root):
        calls += 1
        if calls == int(last):
            os._exit(9)

sys.addaudithook(count)
"""
