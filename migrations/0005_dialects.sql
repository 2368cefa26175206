-- Dialects. `link_fault.fault` may now also be `unportable`, or `unjudged` for a link that leads
-- nowhere and is no fault. No view shows such a link, but a new file may yet resolve it.

-- Set where more than the files of one name decide, as for a site's URL.
alter table link add column is_indirect integer not null default 0;
create index link_indirect on link (file_id) where is_indirect;
create index link_includes on link (resolved_id) where kind = 'include';

-- What a note says that its dialect resolves links by, such as a slug or a permalink.
create table declaration (
    file_id integer, seq integer, key text not null, value text not null,
    primary key (file_id, seq)
) without rowid;

create table undefined_label (
    file_id integer, seq integer,
    line integer not null, col integer not null,
    end_line integer not null, end_col integer not null, label text not null,
    primary key (file_id, seq)
) without rowid;

create view undefined_references as
select path, line, col, end_line, end_col, label from undefined_label join file on id = file_id;

-- `link.commented` is 2 for an HTML link that its dialect does not count: it only keeps a file in use.
drop view links;
drop view all_links;

create view all_links as
select
    file.path as source, line, col, link.kind, embed, target, anchor, display, field, section,
    target_file.path as resolved, commented = 1 as commented
from link
join file on file.id = file_id
left join file target_file on target_file.id = resolved_id
where link.kind not in ('relation', 'reference')
  and (resolved_id is not null or not exists (
      select 1 from link_fault f
      where f.file_id = link.file_id and f.seq = link.seq and fault = 'unjudged'
  ));

create view links as
select
    file.path as source, line, col, link.kind, embed, target, anchor, display, field, section,
    target_file.path as resolved
from link
join file on file.id = file_id
left join file target_file on target_file.id = resolved_id
where link.kind not in ('relation', 'reference') and not commented
  and (resolved_id is not null or not exists (
      select 1 from link_fault f
      where f.file_id = link.file_id and f.seq = link.seq and fault = 'unjudged'
  ));

drop view link_faults;
create view link_faults as
select
    file.path as source, line, col, link.kind, target, anchor, display, field,
    target_file.path as resolved, fault, cause, candidate, replacement, since
from link_fault
join link using (file_id, seq)
join file on file.id = link_fault.file_id
left join file target_file on target_file.id = resolved_id
where not commented and fault != 'unjudged';
