-- summary: The notes with a tag, or with one nested under it
-- param tag: A tag, with or without its #
-- type tag: text
select distinct path
from tags
-- `0` follows `/`. Unlike `like`, a range takes `_` and `%` for what they are.
where tag = ltrim(:tag, '#') or (tag > ltrim(:tag, '#') || '/' and tag < ltrim(:tag, '#') || '0')
order by path
