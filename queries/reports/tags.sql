-- summary: Every tag, by how many notes have it
select min(tag collate binary) as tag, count(distinct path) as notes
from tags
group by tags.tag
order by notes desc, tags.tag
