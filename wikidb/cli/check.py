from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wikidb.checks.report import BLOCKED, Report, Request
from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.formats import format_names, load_format
from wikidb.model import WikidbError
from wikidb.query.guard import MOST_SECONDS, Limits
from wikidb.vault import Vault

_SCOPES = "all, a top folder, project:SLUG, category:NAME, file:PATH or tag:NAME."


def command(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="A vault, folders or notes.")
    ] = None,
    scope: Annotated[str | None, typer.Option(metavar="S", help=_SCOPES)] = None,
    select: common.SelectOption = None,
    ignore: common.IgnoreOption = None,
    fail_on: Annotated[
        str, typer.Option(metavar="LEVEL", help="high, medium, low, info or never.")
    ] = "low",
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Only the findings that this git revision does not have."),
    ] = None,
    write_baseline: Annotated[
        bool, typer.Option("--write-baseline", help="Accept today's findings, for later runs.")
    ] = False,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Also show the findings that were accepted.")
    ] = False,
    lang: common.LangOption = None,
    output: Annotated[str, common.format_option(*format_names("report"))] = "terminal",
    timeout: common.TimeoutOption = MOST_SECONDS,
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Run the checks. No note is ever edited."""
    formatter = load_format("report", output)
    request = Request(
        paths or (),
        scope,
        None if select is None else common.check_ids(select),
        common.check_ids(ignore or []),
        fail_on,
        lang,
        getattr(formatter, "LISTS_INFO", True),
        Limits(timeout),
        since=since,
        baseline=not no_baseline,
        write_baseline=write_baseline,
    )
    near = paths[0] if paths else None
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks, near) as opened:
        try:
            report = opened.audit(request)
        except WikidbError as error:
            report = _blocked(opened, request, str(error))
        opened.auto_sync = False  # a format that asks more sees what the checks saw
        with results() as out:
            formatter.write(report, opened, out)
    raise typer.Exit(report.exit_status)


def _blocked(vault: Vault, request: Request, reason: str) -> Report:
    lang = request.lang
    with suppress(WikidbError):
        lang = lang or vault.settings().lang
    scope = "all" if request.scope is None else request.scope
    return Report(BLOCKED, str(vault.root), scope, lang or "en", reason=reason)
