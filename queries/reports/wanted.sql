-- summary: Missing notes, by how many notes link to them
with missing as (
    select
        source, candidate,
        iif(target like '%.md', substr(target, 1, length(target) - 3), target) as name
    from link_faults
    where fault = 'broken' and kind in ('wikilink', 'markdown', 'canvas')
      and source not in (select path from notes where is_template)
      -- What follows the last dot of a missing attachment.
      and lower(replace(target, rtrim(target, replace(target, '.', '')), '.')) not in (
          '.avif', '.base', '.bmp', '.canvas', '.csv', '.flac', '.gif', '.html', '.jpeg', '.jpg',
          '.json', '.m4a', '.mkv', '.mov', '.mp3', '.mp4', '.ogg', '.pdf', '.png', '.svg', '.txt',
          '.wav', '.webm', '.webp', '.zip'
      )
)

select
    min(name) as name, count(distinct source) as notes, min(source) as first_source,
    min(candidate) as may_mean
from missing
group by lower(name)
order by notes desc, lower(name)
