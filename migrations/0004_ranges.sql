-- Where each fact ends. Rows from before this have nulls until the next sync parses them again.

alter table link add column end_line integer;
alter table link add column end_col integer;
alter table tag add column end_line integer;
alter table tag add column end_col integer;
alter table field add column col integer;
alter table field add column end_line integer;
alter table field add column end_col integer;
alter table inline_field add column col integer;
alter table inline_field add column end_line integer;
alter table inline_field add column end_col integer;
alter table problem add column end_col integer;
alter table finding add column end_line integer;
alter table finding add column end_col integer;

-- A view of its own: `end_line` in `links` would make users' joins with `headings` ambiguous.
create view ranges as
select path, 'link' as kind, target as name, null as position, line, col, end_line, end_col
from link join file on id = file_id
union all
select path, 'tag', tag, null, line, col, end_line, end_col from tag join file on id = file_id
union all
select path, 'field', key, position, line, col, end_line, end_col
from field join file on id = file_id
union all
select path, 'inline_field', key, position, line, col, end_line, end_col
from inline_field join file on id = file_id
union all
select path, 'problem', subject, null, line, 1, line, end_col
from problem join file on id = file_id where line is not null;

-- A note's name ends at its extension, whatever the length of that.
drop view notes;
drop view audited;
drop view file_roles;

create view notes as
select
    path, substr(name, 1, length(name) - length(ext) - 1) as name, folder,
    coalesce(title, substr(name, 1, length(name) - length(ext) - 1)) as title, category, is_template,
    iif(hash like '!%', null, hash) as hash, size,
    datetime(mtime_ns / 1000000000, 'unixepoch') as modified,
    words, frontmatter, frontmatter_status
from file left join content on file_id = id
where kind = 'note';

create view audited as
select
    path, substr(name, 1, length(name) - length(ext) - 1) as name, folder,
    coalesce(title, substr(name, 1, length(name) - length(ext) - 1)) as title, category, is_template,
    iif(hash like '!%', null, hash) as hash, size,
    datetime(mtime_ns / 1000000000, 'unixepoch') as modified,
    words, frontmatter, frontmatter_status
from file left join content on file_id = id
where kind = 'note' and is_audited;

create view file_roles as
select
    path, kind, category, is_audited, is_index_page, must_link_up, name_fits,
    not exists (select 1 from problem where file_id = id and kind = 'unreadable') as is_readable,
    iif(
        exists (
            select 1 from file twin
            where twin.name_key = file.name_key and twin.id != file.id and twin.kind = file.kind
        ),
        substr(path, 1, length(path) - (length(ext) + 1) * (kind = 'note')),
        substr(name, 1, length(name) - (length(ext) + 1) * (kind = 'note'))
    ) as link_target
from file;
