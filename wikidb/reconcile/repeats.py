"""Knowing an apply that was just made, so that making it again changes nothing.

An apply settles issues, so the same decisions would now fall on others, and remove other lines.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from wikidb.model import Warn, WikidbError
from wikidb.reconcile.plan import Plan
from wikidb.reconcile.records import read_record, record_file, record_ids


def fingerprint(request: object, files: Mapping[str, bytes | None]) -> str:
    return hashlib.sha256(ascii((request, sorted(files.items()))).encode()).hexdigest()


def withhold_if_repeated(root: Path, plan: Plan, request: object, warn: Warn) -> None:
    """Empty the plan if the last apply had this request, and its files are as it left them."""
    try:
        ids = record_ids(root) if plan.drafts else []
        last = read_record(record_file(root, ids[-1])) if ids else None
    except WikidbError:
        return  # a damaged history is for `undo` to report
    if last is None or last.fingerprint != fingerprint(request, plan.as_read):
        return
    reason = f"Apply {last.id} has already carried out this input, so nothing more is changed."
    warn(f"{reason} To go further, give only the items that are left.")
    plan.drafts = []
    for group in plan.groups.all():
        if group.is_new:
            group.set_state("withheld", reason)
