-- summary: Notes that link to no other note
-- param folder: Only in this folder
-- type folder: folder
-- default folder:
select path, words, (select count(*) from backlinks where path = notes.path) as backlinks
from notes
where not is_template
  and (coalesce(:folder, '') in ('', '.') or instr(path, :folder || '/') = 1)
  and not exists (
      select 1 from links where source = notes.path and resolved != source and resolved like '%.md'
  )
order by backlinks desc, path
