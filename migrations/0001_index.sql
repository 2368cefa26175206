-- Tables are private and named in the singular. Views are public: see docs/schema.md.

create table meta (key text primary key, value) without rowid;

-- What is on disk ------------------------------------------------------------------------------

create table file (
    id integer primary key,
    path text not null unique,
    kind text not null,             -- note, canvas, attachment or folder
    name text not null,
    folder text not null,
    ext text not null,
    name_key text not null,         -- shared with every link target that could mean this file
    reversed_key text not null,     -- finds the names that end alike
    disk_path blob,                 -- the disk's own spelling, where it differs from path
    is_symlink integer not null,
    size integer not null,
    mtime_ns integer not null,
    stamp integer,                  -- of the path and its stat; null when the file must be hashed
    is_audited integer not null,
    is_template integer not null,
    is_index_page integer not null,
    must_link_up integer not null,
    category text,
    name_fits integer not null
);
create index file_by_key on file (name_key);
create index file_by_reversed_key on file (reversed_key);
create index file_by_stamp on file (stamp);
create index file_symlinks on file (path) where is_symlink;

-- Files that left: the only memory that a fresh index lacks.
create table departure (
    path text primary key,
    name_key text not null,
    identity text,                  -- of the content, to know the file again
    moved_to text,
    left_at text not null
) without rowid;
create index departure_by_key on departure (name_key);
create index departure_by_destination on departure (moved_to);

-- What the files say ---------------------------------------------------------------------------

create table content (
    file_id integer primary key,
    hash text not null,             -- or `!` and the reason, when the bytes could not be had
    title text,
    title_key text,                 -- null where the name says the same
    words integer not null,
    frontmatter_status text not null,
    frontmatter text not null
);
create index content_by_title on content (title_key) where title_key is not null;

create table field (
    file_id integer, seq integer,
    key text not null collate nocase, value, text text, type text not null,
    position integer, line integer not null, link_seq integer,
    primary key (file_id, seq)
) without rowid;

create table inline_field (
    file_id integer, seq integer,
    key text not null collate nocase, value, text text, type text not null,
    position integer, line integer not null, link_seq integer,
    primary key (file_id, seq)
) without rowid;

-- The kinds `relation` and `reference` are plain values that config says name a file.
create table link (
    file_id integer, seq integer,
    line integer not null, col integer not null, kind text not null, embed integer not null,
    target text not null, anchor text, display text, field text collate nocase,
    commented integer not null, section text, role text, resolved_id integer,
    primary key (file_id, seq)
) without rowid;
create index link_by_resolved on link (resolved_id);
create index link_by_role on link (resolved_id, role) where role is not null;

create table link_fault (
    file_id integer, seq integer,
    fault text,                     -- broken, ambiguous or anchor
    name_key text,                  -- of a broken link's target
    cause text, candidate text, replacement text, since text,
    primary key (file_id, seq, fault)
) without rowid;
create index link_fault_by_key on link_fault (name_key) where name_key is not null;

create table tag (
    file_id integer, seq integer,
    tag text not null collate nocase, line integer not null, col integer not null,
    origin text not null, commented integer not null, kebab text not null,
    primary key (file_id, seq)
) without rowid;
create index tag_by_name on tag (tag, commented);

create table heading (
    file_id integer, line integer,
    end_line integer not null, level integer not null, text text not null,
    primary key (file_id, line)
) without rowid;

create table section (
    file_id integer, line integer, end_line integer not null, role text not null,
    primary key (file_id, line)
) without rowid;

create table alias (
    file_id integer, seq integer, line integer not null, alias text not null, key text not null,
    primary key (file_id, seq)
) without rowid;
create index alias_by_key on alias (key);

create table url (
    file_id integer, seq integer, line integer not null, url text not null,
    primary key (file_id, seq)
) without rowid;

create table block (
    file_id integer, seq integer, line integer not null, id text not null,
    primary key (file_id, seq)
) without rowid;

create table html_id (
    file_id integer, seq integer, id text not null,
    primary key (file_id, seq)
) without rowid;

create table task (
    file_id integer, seq integer, line integer not null, status text not null, text text not null,
    primary key (file_id, seq)
) without rowid;

create table suppression (
    file_id integer, seq integer, line integer, check_id text not null,
    primary key (file_id, seq)
) without rowid;

create table problem (
    file_id integer, seq integer,
    kind text not null, line integer, subject text, cause text not null, mended text, edits text,
    primary key (file_id, seq)
) without rowid;

-- What the config says -------------------------------------------------------------------------

create table setting (key text, value text collate nocase, primary key (key, value)) without rowid;

create table category (
    name text primary key,
    needs_parent integer not null, needs_parent_if text collate nocase,
    hub text not null, is_root integer not null, listed_in text, file_name text
) without rowid;

create table requirement (
    category text, seq integer,
    requirement text not null, key text not null collate nocase, fixed,
    primary key (category, seq)
) without rowid;

create table field_rule (
    category text, key text collate nocase, type text, allowed text,
    primary key (category, key)
) without rowid;

create table term (tag text not null unique, layer text, synonym_of text);

-- What the checks found ------------------------------------------------------------------------

-- The last revision at which a file, or a neighbour of it, changed.
create table touched (path text primary key, revision integer not null) without rowid;
create index touched_by_revision on touched (revision);

create table check_run (
    check_id text primary key,
    severity text not null,
    is_default integer not null,
    fingerprint text not null,      -- of the SQL and its settings
    revision integer not null
) without rowid;

create table finding (
    check_id text not null,
    about text not null,            -- the note whose recheck replaces this row
    path text not null, line integer, col integer, subject text, related text,
    message text not null, suggestion text,
    detail text                     -- the check's other columns, as JSON
);
create index finding_by_check on finding (check_id, about);

-- Public views ---------------------------------------------------------------------------------
-- A left join on a key costs nothing when a query uses none of its columns.

create view files as
select path, name, folder, ext, size, datetime(mtime_ns / 1000000000, 'unixepoch') as modified
from file where kind != 'folder';

create view notes as
select
    path, substr(name, 1, length(name) - 3) as name, folder,
    coalesce(title, substr(name, 1, length(name) - 3)) as title, category, is_template,
    iif(hash like '!%', null, hash) as hash, size,
    datetime(mtime_ns / 1000000000, 'unixepoch') as modified,
    words, frontmatter, frontmatter_status
from file left join content on file_id = id
where kind = 'note';

create view audited as
select
    path, substr(name, 1, length(name) - 3) as name, folder,
    coalesce(title, substr(name, 1, length(name) - 3)) as title, category, is_template,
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
        substr(path, 1, length(path) - 3 * (kind = 'note')),
        substr(name, 1, length(name) - 3 * (kind = 'note'))
    ) as link_target
from file;

create view audited_files as select * from file_roles where is_audited;

create view fields as
select file.path, key, value, text, target_file.path as resolved, type, position, field.line
from field
join file on file.id = field.file_id
left join link on link.file_id = field.file_id and link.seq = link_seq
left join file target_file on target_file.id = resolved_id;

create view inline_fields as
select
    file.path, key, value, text, target_file.path as resolved, type, position, inline_field.line
from inline_field
join file on file.id = inline_field.file_id
left join link on link.file_id = inline_field.file_id and link.seq = link_seq
left join file target_file on target_file.id = resolved_id;

create view all_links as
select
    file.path as source, line, col, link.kind, embed, target, anchor, display, field, section,
    target_file.path as resolved, commented
from link
join file on file.id = file_id
left join file target_file on target_file.id = resolved_id
where link.kind not in ('relation', 'reference');

create view links as
select source, line, col, kind, embed, target, anchor, display, field, section, resolved
from all_links where not commented;

-- Each pair's first link stands for it: with `group by`, asking about one file would count all.
create view backlinks as
select
    target_file.path, file.path as source,
    (
        select count(*) from link same
        where same.resolved_id = link.resolved_id and same.file_id = link.file_id
          and not same.commented and same.kind not in ('relation', 'reference')
    ) as count
from link
join file on file.id = link.file_id
join file target_file on target_file.id = link.resolved_id
where link.resolved_id != link.file_id and target_file.kind != 'folder'
  and not link.commented and link.kind not in ('relation', 'reference')
  and not exists (
      select 1 from link earlier
      where earlier.resolved_id = link.resolved_id and earlier.file_id = link.file_id
        and earlier.seq < link.seq
        and not earlier.commented and earlier.kind not in ('relation', 'reference')
  );

create view field_targets as
select file.path, field as key, line, link.kind, target, target_file.path as resolved
from link
join file on file.id = file_id
left join file target_file on target_file.id = resolved_id
where field is not null;

create view section_links as
select file.path as source, role, line, col, target, target_file.path as resolved
from link
join file on file.id = file_id
left join file target_file on target_file.id = resolved_id
where role is not null and field is null;

create view parents as
select file.path as child, target_file.path as parent
from link
join file on file.id = link.file_id
join file target_file on target_file.id = link.resolved_id
where link.role = 'parent' and link.resolved_id != link.file_id and target_file.kind = 'note'
  and not exists (
      select 1 from link earlier
      where earlier.role = 'parent' and earlier.resolved_id = link.resolved_id
        and earlier.file_id = link.file_id and earlier.seq < link.seq
  );

create view link_faults as
select
    file.path as source, line, col, link.kind, target, anchor, display, field,
    target_file.path as resolved, fault, cause, candidate, replacement, since
from link_fault
join link using (file_id, seq)
join file on file.id = link_fault.file_id
left join file target_file on target_file.id = resolved_id
where not commented;

create view urls as
select path as source, line, url from url join file on id = file_id;

create view all_tags as
select path, tag, line, origin, commented from tag join file on id = file_id;

create view tags as select path, tag, line, origin from all_tags where not commented;

create view tag_spellings as
select path, tag collate binary as tag, line, col, kebab
from tag join file on id = file_id where not commented;

create view headings as
select path, line, end_line, level, text from heading join file on id = file_id;

create view sections as
select path, role, line, end_line from section join file on id = file_id;

create view blocks as select path, line, block.id from block join file on file.id = file_id;

create view aliases as select path, line, alias from alias join file on id = file_id;

create view tasks as
select path, line, status, status in ('x', 'X') as done, text from task join file on id = file_id;

create view problems as
select path, problem.kind, line, subject, cause, mended, edits
from problem join file on id = file_id;

create view settings as select key, value from setting;

create view categories as
select name, needs_parent, needs_parent_if, hub, is_root, listed_in, file_name from category;

create view required_fields as select category, requirement, key, fixed from requirement;

create view field_rules as select category, key, type, allowed from field_rule;

create view vocabulary as select tag, layer, synonym_of from term;

create view findings as
select check_id, severity, path, line, col, subject, related, message, suggestion
from finding join check_run using (check_id) where is_default;
