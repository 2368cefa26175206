"""The notes of a report: what applied, what was left out, and where a false alarm is possible."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from wikidb.checks.catalogue import Check
from wikidb.checks.report import Request
from wikidb.checks.scopes import under
from wikidb.checks.subjects import Subjects
from wikidb.checks.wording import Sentence
from wikidb.index.connection import Index

_MOST_NAMES = 20
# The checks that a link in another file, had it been read, might have satisfied.
_MISS_UNREAD_LINKS = ("no-backlinks", "missing-cluster-entry", "missing-index-entry")

# Each in English and in Korean.
SENTENCES = {
    "preset-config": (
        "Preset `{preset}`, as wikidb.toml says.",
        "wikidb.toml에 지정된 `{preset}` 프리셋을 적용했습니다.",
    ),
    "preset-option": (
        "Preset `{preset}`, as --preset says.",
        "--preset으로 지정한 `{preset}` 프리셋을 적용했습니다.",
    ),
    "preset-detected": (
        "Preset `{preset}`, because there is no wikidb.toml and `{detect}` exists.",
        "wikidb.toml이 없고 `{detect}` 파일이 있어서 `{preset}` 프리셋을 적용했습니다.",
    ),
    "preset-None": ("No preset applies.", "프리셋은 적용하지 않았습니다."),
    "scope": (
        "Scope `{scope}`. Links were resolved against the whole vault.",
        "검사 범위는 `{scope}`입니다. 링크 대상은 볼트 전체에서 찾았습니다.",
    ),
    "skipped": ("Skipped, as no note: `{names}`.", "노트가 아니어서 건너뛴 파일: `{names}`."),
    "named": (
        "Not audited, so given the general checks only: `{names}`.",
        "감사 대상이 아니어서 일반 검사만 한 노트: `{names}`.",
    ),
    "idle": (
        "Not run, as config describes nothing for them: `{names}`.",
        "설정에 해당 규칙이 없어서 실행하지 않은 검사: `{names}`.",
    ),
    "left-out": ("Not selected, or off: `{names}`.", "선택하지 않았거나 꺼 둔 검사: `{names}`."),
    "exempt": (
        "Notes that are link targets only (templates, ignored or outside `audit`): {count}.",
        "노트 {count}개는 템플릿이거나 감사 범위 밖이어서 링크 대상으로만 썼습니다.",
    ),
    "roots": (
        "Exempt from linking up: the category `{names}`.",
        "상위 링크가 필요 없는 카테고리: `{names}`.",
    ),
    "suppressed": (
        "Notes that silence a check with a comment or `wikidb-ignore`: {count}.",
        "노트 {count}개는 주석이나 `wikidb-ignore`로 일부 검사를 껐습니다.",
    ),
    "read": ("Rules that were read: `{names}`.", "읽어서 적용한 규칙 파일: `{names}`."),
    "unread": (
        "Rules that were not interpreted, as config stands for them: `{names}`.",
        "해석하지 않은 규칙 파일(설정이 이를 대신합니다): `{names}`.",
    ),
    "baseline": (
        "Findings that the baseline accepts: {total}. Now fixed: {fixed}. "
        "`--no-baseline` shows the rest.",
        "기준선이 허용한 {total}건 가운데 {fixed}건이 해결되었습니다. "
        "나머지는 `--no-baseline`으로 볼 수 있습니다.",
    ),
    "baseline-fixed": (
        "Findings that the baseline accepts: {total}. Now fixed: {fixed}. "
        "`--write-baseline` drops those, and `--no-baseline` shows the rest.",
        "기준선이 허용한 {total}건 가운데 {fixed}건이 해결되었습니다. 해결된 항목은 "
        "`--write-baseline`으로 지우고, 나머지는 `--no-baseline`으로 볼 수 있습니다.",
    ),
    "baseline-written": (
        "Wrote `{file}`. Findings that it accepts: {total} ({added} added, {dropped} dropped).",
        "`{file}`에 저장했습니다. 허용한 항목: {total}건(추가 {added}건, 삭제 {dropped}건).",
    ),
    "since": (
        "Findings left out as they were there at `{revision}`: {remaining}. Fixed since: {fixed}.",
        "`{revision}`에 이미 있던 {remaining}건은 제외했습니다. 그 뒤로 해결된 항목: {fixed}건.",
    ),
    "since-empty": (
        "This folder had no notes at `{revision}`, so every finding is new.",
        "`{revision}`에는 이 폴더에 노트가 없어서 모든 항목을 새 항목으로 봅니다.",
    ),
    "since-config": (
        "The config at `{revision}` cannot be used, so today's stood in for it.",
        "`{revision}`의 설정을 쓸 수 없어서 현재 설정을 대신 적용했습니다.",
    ),
    "repaired": (
        "Findings that the patch repairs: {count} of {total}. Files that it changes: {files}.",
        "패치는 {total}건 가운데 {count}건을 고치며, 파일 {files}개를 바꿉니다.",
    ),
    "unrepaired": (
        "Left out of the patch, as a repair could not be made safely: `{names}`.",
        "안전하게 고칠 수 없어 패치에서 뺀 항목이 있는 파일: `{names}`.",
    ),
    "invalid": (
        "Notes whose invalid frontmatter may hide a missing field: {count}.",
        "노트 {count}개는 frontmatter에 오류가 있어 필드 누락 여부를 판단하지 않았습니다.",
    ),
    "unreadable": (
        "Possible false alarm: the links in unreadable files ({count}) are unknown.",
        "오탐 가능성: 읽지 못한 파일 {count}개에 있는 링크는 반영되지 않았습니다.",
    ),
    "unwritten": (
        "Possible false alarm: a link to a note that is yet to be written counts as broken.",
        "오탐 가능성: 아직 쓰지 않은 노트를 미리 링크한 경우도 깨진 링크로 집계됩니다.",
    ),
    "vocabulary": (
        "Possible false alarm: only {count} tags were understood from the taxonomy. "
        '`wikidb query "select * from vocabulary"` lists them.',
        "오탐 가능성: 분류 체계에서 읽어 낸 태그는 {count}개입니다. "
        '`wikidb query "select * from vocabulary"`로 확인할 수 있습니다.',
    ),
}


def remark(key: str, lang: str, **values: Any) -> Sentence:
    """A sentence, with its numbers grouped and its lists cut short."""
    for name, value in values.items():
        if isinstance(value, int):
            values[name] = f"{value:,}"
        elif isinstance(value, list) and len(value) > _MOST_NAMES:
            values[name] = [*value[:_MOST_NAMES], "…"]
    return Sentence(SENTENCES[key][lang == "ko"], values)


class Remarks(NamedTuple):
    vault_index: Index
    lang: str
    request: Request
    subjects: Subjects
    catalogue: Mapping[str, Check]
    ran: list[Check]
    counts: Mapping[str, int]

    def notices(self) -> list[Sentence]:
        settings = self.vault_index.settings
        selected = set(self.request.select or ())
        return [
            *(self._preset() if settings.preset_origin == "detected" else ()),
            *self._naming("skipped", list(self.subjects.skipped)),
            *self._naming("named", list(self.subjects.unaudited)),
            *self._naming("idle", [name for name in self._idle() if name in selected]),
        ]

    def others(self) -> list[Sentence]:
        index, settings = self.vault_index, self.vault_index.settings
        unused = self.catalogue.keys() - {check.id for check in self.ran} - set(self._idle())
        roots = [name for name, category in settings.categories.items() if category.root]
        invalid = self.counts.get("invalid-frontmatter", 0)
        return [
            *(self._preset() if settings.preset_origin != "detected" else ()),
            self._say("scope", scope=self.subjects.label),
            *self._counting("exempt", index.note_count - index.meta("audited", 0)),
            *self._naming("roots", roots),
            *self._naming("left-out", sorted(unused)),
            *self._counting(
                "suppressed", self._count("(select distinct file_id from suppression)")
            ),
            *self._rules(),
            *self._counting("invalid", invalid if settings.provides("required") else 0),
        ]

    def doubts(self) -> list[tuple[Collection[str], Sentence]]:
        """Each possible false alarm, after the checks whose findings it is about."""
        unreadable = self._count("problem where kind = 'unreadable'")
        terms = self._count("term where synonym_of is null")
        return [
            *((_MISS_UNREAD_LINKS, said) for said in self._counting("unreadable", unreadable)),
            (("broken-link",), self._say("unwritten")),
            *((("tag-taxonomy",), said) for said in self._counting("vocabulary", terms)),
        ]

    def _preset(self) -> Iterator[Sentence]:
        settings = self.vault_index.settings
        key = f"preset-{settings.preset_origin}"
        yield self._say(key, preset=settings.preset, detect=settings.detect)

    def _idle(self) -> list[str]:
        settings = self.vault_index.settings
        return [name for name, check in self.catalogue.items() if not check.applies(settings)]

    def _rules(self) -> Iterator[Sentence]:
        settings = self.vault_index.settings
        named = [settings.taxonomy.note, *(c.template for c in settings.categories.values())]
        read = sorted({path for path in named if path})
        yield from self._naming("read", read)
        if settings.rules_folder:
            rules = under(self.vault_index, settings.rules_folder.strip("/"))
            unread = [path for path in rules if path.lower().endswith(".md") and path not in read]
            yield from self._naming("unread", sorted(unread))

    def _count(self, source: str) -> int:
        return int(self.vault_index.db.execute(f"select count(*) from {source}").fetchone()[0])

    def _naming(self, key: str, names: list[str]) -> Iterator[Sentence]:
        if names:
            yield self._say(key, names=names)

    def _counting(self, key: str, count: int) -> Iterator[Sentence]:
        if count:
            yield self._say(key, count=count)

    def _say(self, key: str, **values: Any) -> Sentence:
        return remark(key, self.lang, **values)
