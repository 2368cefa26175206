-- summary: Open tasks, each with the heading above it
-- param folder: Only in this folder
-- type folder: folder
-- default folder:
-- param done: 1 for the finished ones instead
-- type done: number
-- default done: 0
select
    path, line, text,
    (
        select text from headings
        where path = tasks.path and line < tasks.line
        order by line desc limit 1
    ) as section
from tasks join notes using (path)
where done = cast(coalesce(:done, 0) as integer)
  and status != '-'  -- cancelled
  and not is_template
  and (coalesce(:folder, '') in ('', '.') or instr(path, :folder || '/') = 1)
order by path, line
