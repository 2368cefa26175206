"""Each module has `write(report, vault, out)`, which must also cope with a BLOCKED report.

One that sets `LISTS_INFO = False` is spared the loading of findings that it would only count.
"""
