"""Whether two rules say the same, the opposite, or something else. Pure.

text → `tokens` → `words` (with `hangul` and the `lexicon`) → clauses (`english`, `korean`)
→ a `statement`; two statements → a `verdict` (`conflicts`, `doubts`, and maybe `entailment`).
"""
