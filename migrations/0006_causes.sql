-- Causes and suggestions: what is proved, and what is only a guess -------------------------------

alter table link_fault add column label text;
alter table link_fault add column sure integer;
alter table link_fault add column others text;

-- Finds the names that differ only in spaces, `-` and `_`.
create index file_by_squeezed_key on file (
    replace(replace(replace(name_key, ' ', ''), '-', ''), '_', '')
);

alter table departure add column mtime_ns integer;
alter table departure add column revision integer;          -- of the sync that missed the file
alter table departure add column is_proved integer not null default 0;  -- of `moved_to`
update departure set is_proved = 1
where moved_to in (select path from file join content on file_id = id where words > 0);

-- Files that came in the last few syncs: a copy may arrive before its original leaves.
create table arrival (file_id integer primary key, revision integer not null);

-- What git's recent commits deleted or renamed, the oldest first.
create table removal (
    seq integer primary key,
    name_key text not null,
    time integer not null, path text not null, old_id text not null, moved_to text, new_id text
);
create index removal_by_key on removal (name_key);

-- The names of broken links that git was asked about, so that it is not asked again.
create table asked_name (name_key text primary key) without rowid;

create view link_suggestions as
select
    file.path as source, line, col, link.kind, target, anchor, display, field,
    target_file.path as resolved, fault, cause, candidate, replacement, since, label, sure, others
from link_fault
join link using (file_id, seq)
join file on file.id = link_fault.file_id
left join file target_file on target_file.id = resolved_id
where fault in ('broken', 'ambiguous') and not commented;

-- So that the next sync diagnoses every link again.
delete from meta where key = 'settings';

-- Search: a combining mark is part of its word, except for the three that follow an emoji -------

drop table search;
create virtual table search using fts5 (
    path unindexed, title, body, names, properties, pieces,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*' separators '︎️⃣'"
);
insert into search (search, rank) values ('rank', 'bm25(0, 10, 1, 10, 2, 1)');
insert into search (search, rank) values ('hashsize', 16777216);
delete from searched;
delete from meta where key = 'search:revision';
