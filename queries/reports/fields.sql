-- summary: Every frontmatter key, by how many notes have it
select
    min(key collate binary) as key, count(distinct path) as notes,
    count(distinct iif(value is null, null, path)) as filled,
    count(distinct value) as different_values, max(text) as example
from fields
group by fields.key
order by notes desc, fields.key
