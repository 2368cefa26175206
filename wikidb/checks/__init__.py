"""Running the checks. Every rule is in `queries/checks/`; this package only gathers the rows."""
