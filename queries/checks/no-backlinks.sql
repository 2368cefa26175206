-- summary: Notes that nothing links to
-- summary.ko: 어디에서도 링크하지 않는 노트
-- severity: info
-- incremental: true
-- why: Nobody comes across such a note by reading. Pages in `index_pages` list everything, so
--   they need no backlink and give none.
-- message: No other note links here
-- message.ko: 이 노트를 링크하는 노트가 없습니다
-- bad:
--   == Basil.md
--   Plant it beside [[Tomatoes]].
--   == Tomatoes.md
--   Water daily.
-- good:
--   == Tomatoes.md
--   Water daily, like [[Basil]].
select path from audited_files note
where kind = 'note' and not is_index_page and is_readable
  and not exists (
      select 1 from links cross join file_roles linker on linker.path = source
      where resolved = note.path and source != note.path and not linker.is_index_page
  )
