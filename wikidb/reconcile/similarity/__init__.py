"""Whether two rules say the same, the opposite, or something else. Pure.

text → `tokens` → `words` (with `hangul` and the `lexicon`) → clauses (`english`, `korean`)
→ a `statement`; a `pair` of statements → a `verdict` (`conflicts`, `doubts`). `matcher` does this
for many texts at once, with `neighbours` to pick the pairs and maybe `entailment` to help.
"""
