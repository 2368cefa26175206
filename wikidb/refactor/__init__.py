"""Planning changes to notes. A planner returns a `Plan`, and writes nothing.

`fix`, `move` and `rename` each turn a request into steps. `plan.Workspace` takes a step only once
`proof` has parsed its result. `links`, `repairs` and `lists` make the steps.
"""
