"""What the scope `file:PATH` adds to a report."""

from wikidb.checks.report import Report
from wikidb.index.connection import Index
from wikidb.vault import Vault

_QUESTIONS = {
    "file": "select :path",
    "category": "select category from notes where path = :path and category is not null",
    "all-fields": "select key || ': ' || coalesce(group_concat(value, ', '), '') from fields"
    " where path = :path group by key order by min(line)",
    "parents": "select parent from parents where child = :path order by 1",
    "children": "select child from parents where parent = :path order by 1",
    "links": "select distinct coalesce(resolved, target || ' (?)') from links where source = :path",
    "backlinks": "select source from backlinks where path = :path order by 1",
}


def focus_facts(report: Report, vault: Vault) -> dict[str, list[str]]:
    """Lists of values by the key of their label; none without such a scope."""

    def ask(index: Index) -> dict[str, list[str]]:
        return {
            key: [value for (value,) in index.db.execute(sql, {"path": report.focus})]
            for key, sql in _QUESTIONS.items()
        }

    return vault.use(ask) if report.focus else {}
