"""The words of the reports, in English and in Korean."""

_LABELS = {
    "try": ("try", "제안"),
    "counted": ("(--select {} lists them)", "(목록: --select {})"),
    "totals": ("{findings} in {notes}", "{notes}에서 {findings}"),
    "n-finding": ("{:,} finding", "{:,}건 발견"),
    "n-findings": ("{:,} findings", "{:,}건 발견"),
    "n-note": ("{:,} note", "노트 {:,}개"),
    "n-notes": ("{:,} notes", "노트 {:,}개"),
    # Columns
    "check": ("Check", "검사"),
    "count": ("Count", "건수"),
    "severity": ("Severity", "심각도"),
    "file": ("File", "파일"),
    "source": ("Source", "원본 파일"),
    "hub": ("Hub", "허브"),
    "child": ("Child", "하위 노트"),
    "parent_link": ("The child's parent", "하위 노트의 상위 링크"),
    "link": ("Link", "링크"),
    "tag": ("Tag", "태그"),
    "category": ("Category", "카테고리"),
    "fields": ("Missing fields", "누락된 필드"),
    "message": ("Reason", "사유"),
    "suggestion": ("Suggestion", "제안"),
    # One note in depth
    "in-depth": ("The note in depth", "노트 상세"),
    "all-fields": ("Fields", "필드"),
    "parents": ("Parents", "상위 노트"),
    "children": ("Children", "하위 노트"),
    "links": ("Links", "나가는 링크"),
    "backlinks": ("Backlinks", "들어오는 링크"),
    # The Markdown report
    "reason": ("Reason", "사유"),
    "rule": ("Rule", "규칙"),
    "remedy": ("Remedy", "조치"),
    "none": ("None found.", "해당 사항이 없습니다."),
    "not-run": ("Not run.", "실행하지 않았습니다."),
    "info-only": (
        "Findings at the level info are only counted. `--select` lists them.",
        "info 수준의 항목은 건수만 표시했습니다. 목록은 `--select`로 볼 수 있습니다.",
    ),
    "actions": ("Recommended actions", "권고 조치"),
    "pressing": ("Most pressing", "먼저 고칠 것"),
    "quick-wins": ("Quick wins", "바로 고칠 수 있는 것"),
    "missed-by": ("{:,} notes link to it", "노트 {:,}개가 이 링크를 씁니다"),
    "more": ("and {:,} more, in the tables above", "그 밖의 {:,}건은 위 표에 있습니다"),
    "nothing-to-do": ("Nothing needs fixing.", "고칠 것이 없습니다."),
    "nothing-pressing": (
        "Nothing is pressing. Work through the tables above.",
        "급한 항목은 없습니다. 위 표의 항목을 차례로 고치세요.",
    ),
}


def label(key: str, lang: str) -> str:
    """A key that has no label, such as a column of a user's check, stands for itself."""
    return _LABELS[key][lang == "ko"] if key in _LABELS else key
