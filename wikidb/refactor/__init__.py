"""Planning changes to notes. A planner returns a change set, and writes nothing."""
