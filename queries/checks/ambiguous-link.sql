-- summary: Links that could mean several files
-- summary.ko: 여러 파일을 가리킬 수 있는 링크
-- severity: low
-- incremental: true
-- why: Several files bear the name and none is beside the source, so the shortest path wins.
--   That may not be the one that was meant, and it changes when a file moves.
-- message: `{subject}` names several files, and leads to `{resolved}`
-- message.ko: `{subject}`: 같은 이름의 파일이 여럿이며, 지금은 `{resolved}`에 연결됩니다
-- bad:
--   == Today.md
--   Follow the [[Plan]].
--   == garden/Plan.md
--   Dig.
--   == kitchen/Plan.md
--   Cook.
-- good:
--   == Today.md
--   Follow the [[garden/Plan]].
select
    path, line, col, target as subject, resolved,
    iif(
        link_faults.kind = 'wikilink',
        '[[' || substr(resolved, 1, length(resolved) - 3 * (resolved like '%.md')) || ']]',
        '/' || resolved
    ) as suggestion
from link_faults join audited_files on path = source
where fault = 'ambiguous' and link_faults.kind not in ('relation', 'reference')
