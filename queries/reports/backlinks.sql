-- summary: Each link to a note, with the section or field that holds it
-- param note: A note or attachment, by path, name or alias
-- type note: note
select source, line, section, field, anchor
from links
where resolved = :note and source != :note
order by source, line, col
