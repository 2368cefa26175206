"""A query to run, as SQL or by its name; and storing one in the vault."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from wikidb.files.source import FileSource
from wikidb.files.writing import write_files
from wikidb.index.connection import Index
from wikidb.model import STATE_FOLDER, WikidbError
from wikidb.query.parameters import Parameter, read_parameters
from wikidb.query.sql import Statement
from wikidb.query.sql_file import SqlFile, bundled_files, read_header, vault_files
from wikidb.text import as_indexed, did_you_mean, fold, nfc

_FOLDER = "queries"  # in `.wikidb`
_NAME = re.compile(r"\w[\w.-]*")

_LONGEST_NAME = 60
_SQL = re.compile(r"(?:select|with|values)(?:[\s(]|$)|.*[\n/*]", re.IGNORECASE)


class Query(NamedTuple):
    sql: str
    parameters: Mapping[str, Parameter]
    summary: str = ""
    name: str | None = None
    origin: str | None = None  # its file

    @classmethod
    def parse(cls, sql: str, name: str | None = None, origin: str | None = None) -> "Query":
        sql = as_indexed(sql)
        header = read_header(sql)
        summary = " ".join(header.get("summary", "").split())
        return cls(sql, read_parameters(sql, header, origin or "The header"), summary, name, origin)

    def bind(self, index: Index, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for every parameter, with notes and folders as their paths."""
        has_defaults = any(p.default is not None for p in self.parameters.values())
        if self.origin or has_defaults:  # a misspelt name would leave a default in force
            self.require_known(given)
        return {name: parameter.bind(index, given) for name, parameter in self.parameters.items()}

    def require_known(self, given: Mapping[str, Any]) -> None:
        for name in given:
            if name not in self.parameters:
                known = f" It takes {', '.join(self.parameters) or 'none'}."
                hint = did_you_mean(name, self.parameters) or known
                raise WikidbError(f"The query has no parameter '{name}'.{hint}")


def could_be_name(text: str) -> bool:
    """A stranger's query that is named like a statement must not run in its place."""
    return _SQL.match(text) is None


def find_query(source: FileSource, text: str) -> Query:
    """No file is read but those of the stored queries."""
    name = as_indexed(text).strip()
    if could_be_name(name):
        files = _files(source)
        if name in files:
            return _load(files[name])
        if _NAME.fullmatch(name):
            hint = did_you_mean(name, files, 3)
            raise WikidbError(
                f"There is no stored query '{name}'.{hint} `wikidb query` lists them."
            )
    return Query.parse(text)


def stored_queries(source: FileSource) -> list[Query]:
    """By name. One that cannot be read has the reason for its summary."""
    queries = []
    for name, file in sorted(_files(source).items()):
        try:
            queries.append(_load(file))
        except WikidbError as error:
            queries.append(Query("", {}, str(error), name, file.origin))
    return queries


def _files(source: FileSource) -> dict[str, SqlFile]:
    return bundled_files("reports") | vault_files(source, _FOLDER)


def _load(file: SqlFile) -> Query:
    if file.fault:
        raise WikidbError(file.fault)
    return Query.parse(file.text, file.name, file.origin)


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
    if not (_NAME.fullmatch(name) and could_be_name(name)) or len(name) > _LONGEST_NAME:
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

    own = {fold(key): file.origin for key, file in vault_files(index.files, _FOLDER).items()}
    place = own.get(fold(name), f"{STATE_FOLDER}/{_FOLDER}/{name}.sql")
    if not replace and (fold(name) in own or name in bundled_files("reports")):
        raise WikidbError(
            f"There is a query '{name}' already. Choose another name, or add --force."
        )
    write_files(index.files, {index.files.state_path(*place.split("/")[1:]): text.encode()})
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
