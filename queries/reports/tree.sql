-- summary: The hierarchy under a note, with each note once, under its nearest parent
-- param note: The top, by path, name or alias
-- type note: note
-- param field: The field in which a note links its parent. By default the config's hierarchy or,
--   in a vault without one, up, parent, parents and categories
-- type field: text
-- default field:
-- param depth: How many levels to list
-- type depth: number
-- default depth: 100
with recursive
parent_fields (key) as materialized (
    select :field where :field != ''
    union all
    select column1 from (values ('up'), ('parent'), ('parents'), ('categories'))
    where coalesce(:field, '') = '' and not exists (select 1 from parents)
),
-- Breadth first. A row is the path alone, so `union` visits no note twice, whatever the cycles.
below (path) as (
    select :note
    union
    select child from below cross join parents on parent = below.path
    where not exists (select 1 from parent_fields)
    union
    select field_targets.path from below cross join field_targets on resolved = below.path
    where exists (select 1 from parent_fields) and key in parent_fields
      and not exists (select 1 from notes where path = field_targets.path and is_template)
),
visits as materialized (select path, row_number() over () as turn from below),
edges as (
    select parent, child, turn from visits cross join parents on parent = visits.path
    where not exists (select 1 from parent_fields)
    union all
    select resolved, field_targets.path, turn
    from visits cross join field_targets on resolved = visits.path
    where exists (select 1 from parent_fields) and key in parent_fields
      and not exists (select 1 from notes where path = field_targets.path and is_template)
),
branches as materialized (
    select parent, child, min(turn) from edges where child != :note group by child
),
-- Depth first, so that each note is followed by its own children.
outline (parent, child, depth) as (
    select null, :note, 0
    union all
    select branches.parent, branches.child, depth + 1
    from outline join branches on branches.parent = outline.child
    where depth < cast(coalesce(nullif(:depth, ''), 100) as integer)
    order by 3 desc, 2
)

select parent, child, depth from outline where depth > 0
