-- summary: The links to and from a note, as a graph
-- param note: A note, by path, name or alias
-- type note: note
select source, path as target, count as links from backlinks where path = :note
union all
select source, path, count from backlinks where source = :note
order by source, target
