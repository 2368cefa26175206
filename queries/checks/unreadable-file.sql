-- summary: Files that cannot be read
-- summary.ko: 읽을 수 없는 파일
-- severity: high
-- incremental: true
-- why: Nothing in the file is checked, and its links and tags count for nothing. It stays a
--   link target. The cause is its encoding, its permissions, a limit, or a cloud placeholder.
-- message: Cannot be read: {cause}
-- message.ko: 읽을 수 없습니다: {cause}
-- bad:
--   == Garden.md
--   ![[Beds.canvas]]
--   == Beds.canvas
--   {"nodes": [
-- good:
--   == Beds.canvas
--   {"nodes": []}
select path, cause
from problems join audited_files using (path)
where problems.kind = 'unreadable'
