-- summary: Links that could mean several files
-- summary.ko: 여러 파일을 가리킬 수 있는 링크
-- severity: low
-- incremental: true
-- why: Several files bear the name and none is beside the source, so the shortest path wins.
--   That may not be the one that was meant, and it changes when a file moves.
-- remedy: Put the folder of the file that you mean into the link.
-- remedy.ko: 링크에 원하는 파일의 폴더를 함께 적으세요.
-- message: `{subject}` names several files; without a folder it leads to `{resolved}`
-- message.ko: `{subject}`: 같은 이름의 파일이 여럿이며, 폴더를 적지 않으면 `{resolved}`에 연결됩니다
-- repair: link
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
select path, line, col, target as subject, resolved
from link_faults join audited_files on path = source
where fault = 'ambiguous' and link_faults.kind not in ('relation', 'reference')
