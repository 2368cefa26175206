updates:
  - file: CLAUDE.md
    section: "## Database"
    action: append
    priority: high
    content: |
      ### Wrap every migration in a transaction

      ```sql
      begin;
      alter table stamps add column expires_at date;
      commit;
      ```
  - section: "## Rules"
    content: |
      - Run tests before each commit
      - Store timestamps in UTC
      - Expire idle sessions after 30 minutes
