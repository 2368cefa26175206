"""Users' SQL: read-only, bounded, and with errors that say what to write instead."""
