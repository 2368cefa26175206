"""Storing a query in the vault."""

import os
import re
from collections.abc import Mapping

from wikidb.disk import STATE_FOLDER, cause, is_inside, state_folder, write_atomically
from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.query.guard import Statement
from wikidb.query.sql_file import bundled_files, vault_files
from wikidb.query.stored import FOLDER, NAME, Query, could_be_name
from wikidb.text import fold, nfc

_LONGEST_NAME = 60


def save_query(
    index: Index,
    name: str,
    query: Query,
    defaults: Mapping[str, str],
    summary: str | None = None,
    replace: bool = False,
) -> str:
    """Returns its path in the vault. SQL that could not run is not stored."""
    name = nfc(name).removesuffix(".sql")
    if not (NAME.fullmatch(name) and could_be_name(name)) or len(name) > _LONGEST_NAME:
        raise WikidbError(
            f"'{name}' cannot name a query. Use up to {_LONGEST_NAME} letters, digits, - and _, "
            "as in open-tasks, and do not start as SQL does."
        )
    query.require_known(defaults)
    for key in defaults:
        parameter = query.parameters[key]
        parameter.bind(index, {key: parameter.read(defaults[key])})
    Statement(index.db, query.sql, dict.fromkeys(query.parameters)).tables()
    entries = {} if summary is None else {"summary": " ".join(summary.split())}
    entries |= {f"default {key}": value for key, value in defaults.items()}
    text = _with_header(query.sql, entries)

    own = {fold(key): file.origin for key, file in vault_files(index.root, FOLDER).items()}
    place = own.get(fold(name), f"{STATE_FOLDER}/{FOLDER}/{name}.sql")
    if not replace and (fold(name) in own or name in bundled_files("reports")):
        raise WikidbError(
            f"There is a query '{name}' already. Choose another name, or add --force."
        )
    folder, file = state_folder(index.root) / FOLDER, index.root / place
    if folder.is_symlink() or os.path.islink(file) or not is_inside(index.root, file):
        raise WikidbError(f"{place} is behind a symlink. Replace that with a real file or folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(file, text.encode())
    except OSError as error:
        raise WikidbError(f"Cannot write {place}: {cause(error)}. Mend that.") from error
    return place


def _with_header(sql: str, entries: Mapping[str, str]) -> str:
    """The entries go first, and replace those that the SQL has."""
    header, sql = "", sql.strip() + "\n"
    for key, value in entries.items():
        if value != value.strip() or len(value.splitlines()) > 1:
            raise WikidbError(
                f"The {key} has a line break or outer spaces, which a header cannot hold. "
                "Write it in the SQL instead."
            )
        header += f"-- {key}: {value}".rstrip() + "\n"
        old = rf"\A((?:--.*\n)*?)-- ?{re.escape(key)}\s*:.*\n(?:--   .*\n)*"
        sql = re.sub(old, r"\1", sql, flags=re.IGNORECASE)
    return header + sql
