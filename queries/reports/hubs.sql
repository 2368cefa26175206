-- summary: The notes that most others link to
-- param top: How many to list
-- type top: number
-- default top: 20
with most_linked as (
    select resolved as path, count(distinct source) as backlinks
    from links
    where resolved like '%.md' and resolved != source
    group by resolved
    order by backlinks desc, path
    limit coalesce(nullif(:top, ''), 20)
)

select path, backlinks, (select count(*) from backlinks where source = most_linked.path) as links
from most_linked
order by backlinks desc, path
