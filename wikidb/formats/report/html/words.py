"""The page's own words, in English and in Korean.

`{}` is the first value and `{1}` the second. The last value chooses between `one|many`.
"""

from wikidb.formats.labels import label
from wikidb.model import LANGUAGES

_SHARED = (
    "try", "rule", "remedy", "severity", "in-depth",
    "file", "category", "all-fields", "parents", "children", "links", "backlinks",
)  # fmt: skip

WORDS = {
    **{key: tuple(label(key, lang) for lang in LANGUAGES) for key in _SHARED},
    "needs-script": (
        "Open this file in a browser, with JavaScript on, to see the whole report.",
        "전체 보고서를 보려면 JavaScript를 켠 브라우저에서 이 파일을 여세요.",
    ),
    # The head of the page
    "report": ("wikidb report", "wikidb 보고서"),
    "other-language": ("한국어", "English"),
    "light": ("Light", "밝게"),
    "dark": ("Dark", "어둡게"),
    "PASS": ("Pass", "통과"),
    "NEEDS_FIX": ("Needs fixing", "수정 필요"),
    "BLOCKED": ("Blocked", "검사 불가"),
    "blocked": ("The checks could not run", "검사를 실행하지 못했습니다"),
    "findings": ("{} finding|{} findings", "{}건 발견"),
    "in-files": ("{} in {1} file|{} in {1} files", "파일 {1}개에서 {}"),
    "nothing-found": ("Nothing to report", "보고할 항목이 없습니다"),
    "scanned": ("{} note checked|{} notes checked", "노트 {}개 검사"),
    "scope": ("Scope: {}", "범위: {}"),
    "high": ("High", "높음"),
    "medium": ("Medium", "보통"),
    "low": ("Low", "낮음"),
    "info": ("Info", "참고"),
    # Filters
    "filters": ("Checks and folders", "검사와 폴더"),
    "by-check": ("By check", "검사별"),
    "by-folder": ("By folder", "폴더별"),
    "top-folder": ("Top of the vault", "볼트 최상위"),
    "passed": ("{} check passed|{} checks passed", "통과한 검사 {}개"),
    "search": ("Search paths, messages and lines", "경로, 메시지, 원문 검색"),
    "sort": ("Order", "정렬"),
    "by-severity": ("Most severe first", "심각도순"),
    "by-count": ("Most findings first", "건수순"),
    "by-path": ("By path", "경로순"),
    "all-severities": ("Info included", "참고 항목 포함"),
    "remove": ("Remove the filter {}", "{} 필터 해제"),
    "clear": ("Clear filters", "필터 모두 해제"),
    "show-info": ("Also show {} info finding|Also show {} info findings", "참고 항목 {}건 더 보기"),
    "more": ("Show more ({} left)", "더 보기({}개 남음)"),
    # Findings
    "view-findings": ("Findings", "발견 항목"),
    "no-match": ("Nothing matches these filters.", "조건에 맞는 항목이 없습니다."),
    "open": ("Open in Obsidian", "Obsidian에서 열기"),
    "copy": ("Copy", "복사"),
    "copied": ("Copied", "복사됨"),
    "why": ("Why", "이유"),
    # The tree
    "view-tree": ("Hub tree", "허브 트리"),
    "only-faults": ("Only branches with findings", "발견 항목이 있는 가지만"),
    "child-count": ("{} child|{} children", "하위 {}개"),
    "below": ("findings below", "하위에 항목 있음"),
    "cycle": ("↻ cycle", "↻ 순환"),
    "on-parent": ("Reported on its parent", "상위 노트에 보고된 항목"),
    "outside": ("Outside the tree", "트리 밖의 노트"),
    "about": ("About this run", "이번 검사에 대하여"),
}
