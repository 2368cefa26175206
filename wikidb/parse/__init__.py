"""Bytes to facts. Pure: no disk, no SQL, and no content makes `parse_file` raise."""
