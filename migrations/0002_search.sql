-- Full-text search. Filled when it is first asked, and not by a sync. A row's rowid is its file's id.

create virtual table search using fts5 (
    path unindexed, title, body, names, properties, pieces,
    tokenize = 'unicode61 remove_diacritics 2'
);
insert into search (search, rank) values ('rank', 'bm25(0, 10, 1, 10, 2, 1)');
-- Words are gathered in this much memory between writes, which makes filling it a third quicker.
insert into search (search, rank) values ('hashsize', 16777216);

-- What each row of `search` was made from.
create table searched (
    file_id integer primary key,
    path text not null,
    hash text,                      -- null if the file had changed again since the sync
    body_line integer not null
);
