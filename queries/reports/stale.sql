-- summary: Notes whose date is long past, the oldest first
-- param days: How old a date must be
-- type days: number
-- default days: 90
-- param field: The field with the date. By default the latest of last_reviewed, reviewed, updated,
--   modified, last, date and created
-- type field: text
-- default field:
with dated as (
    select path, key as field, max(substr(text, 1, 10)) as date
    from fields
    where iif(
        coalesce(:field, '') = '',
        key in ('last_reviewed', 'reviewed', 'updated', 'modified', 'last', 'date', 'created'),
        key = :field
    )
      and text glob '[0-9][0-9][0-9][0-9]-*' and date(substr(text, 1, 10)) is not null
    group by path
)

select
    path, field, dated.date,
    cast(julianday(date('now', 'localtime')) - julianday(dated.date) as integer) as days
from dated join notes using (path)
where not is_template and days > cast(coalesce(nullif(:days, ''), 90) as real)
order by days desc, path
