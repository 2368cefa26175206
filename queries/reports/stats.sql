-- summary: The vault in numbers
select 'notes' as measure, count(*) as value from notes
union all select 'words', coalesce(sum(words), 0) from notes
union all select 'other files', count(*) from files where ext != 'md'
union all select 'links', count(*) from links
union all select 'broken links', count(*) from links where resolved is null
union all select 'urls', count(*) from urls
union all select 'tags', count(distinct tag) from tags
union all select 'fields', count(distinct key) from fields
union all select 'open tasks', count(*) from tasks where not done and status != '-'
union all select 'done tasks', count(*) from tasks where done
