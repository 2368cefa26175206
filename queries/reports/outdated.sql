-- summary: Pages that are older than one of their sources
-- param field: The field that names a page's sources. By default sources, source and
--   canonical_sources
-- type field: text
-- default field:
with
named as materialized (
    select path, text, resolved from fields
    where iif(
        coalesce(:field, '') = '', key in ('sources', 'source', 'canonical_sources'), key = :field
    )
),
spellings (spelling, path) as materialized (
    select path, path from files
    union select name, path from files
    union select name, path from notes
),
citations as materialized (
    select path, resolved as source from named where resolved is not null
    union
    select named.path, spellings.path from named join spellings on spelling = text
    where resolved is null
),
dates as materialized (
    select
        path, date(modified) as modified,
        (
            select max(date(substr(text, 1, 10))) from fields
            where path = files.path and text glob '[0-9][0-9][0-9][0-9]-*'
              and key in (
                  'last_reviewed', 'reviewed', 'updated', 'modified', 'last', 'date', 'created'
              )
        ) as written
    from files where path in (select path from citations union select source from citations)
),
-- Like with like: the dates in their fields if both have one, else the days of their files.
compared as (
    select
        citations.path, source,
        iif(page.written || cited.written is null, page.modified, page.written) as date,
        iif(page.written || cited.written is null, cited.modified, cited.written) as source_date
    from citations
    join dates page on page.path = citations.path
    join dates cited on cited.path = source
)

select path, source, date, source_date from compared
where source_date > date
order by path, source
