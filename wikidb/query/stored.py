"""A question to run: SQL as it was given, or a stored query by its name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.query.parameters import Parameter, read_parameters
from wikidb.query.sql_file import SqlFile, bundled_files, read_header, vault_files
from wikidb.query.words import as_indexed
from wikidb.text import did_you_mean

FOLDER = "queries"  # in `.wikidb`
NAME = re.compile(r"\w[\w.-]*")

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


def find_query(root: Path, text: str) -> Query:
    """No file is read but those of the stored queries."""
    name = as_indexed(text).strip()
    if could_be_name(name):
        files = _files(root)
        if name in files:
            return _load(files[name])
        if NAME.fullmatch(name):
            hint = did_you_mean(name, files, 3)
            raise WikidbError(
                f"There is no stored query '{name}'.{hint} `wikidb query` lists them."
            )
    return Query.parse(text)


def stored_queries(root: Path) -> list[Query]:
    """By name. One that cannot be read has the reason for its summary."""
    queries = []
    for name, file in sorted(_files(root).items()):
        try:
            queries.append(_load(file))
        except WikidbError as error:
            queries.append(Query("", {}, str(error), name, file.origin))
    return queries


def _files(root: Path) -> dict[str, SqlFile]:
    return bundled_files("reports") | vault_files(root, FOLDER)


def _load(file: SqlFile) -> Query:
    if file.fault:
        raise WikidbError(file.fault)
    return Query.parse(file.text, file.name, file.origin)
