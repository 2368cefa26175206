"""Notes that say the same, across the vault.

1. `shingles` cuts a note's body into overlapping runs of three words, and hashes them.
2. `signing` does that on every core, and `signatures` keeps the result by content hash.
3. `boilerplate` finds the shingles that a template, or many bodies, hold. The rest are
   a body's own.
4. `pairs` picks the bodies whose lowest own shingles overlap, and measures those exactly.
5. `find` and `passages` turn what is stored into an answer.

`update` runs steps 2 to 4 for what changed, when `refresh` finds that something did.
"""

DEFAULT_THRESHOLD = 0.8  # the view `duplicates` has it too
LOWEST_THRESHOLD = 0.5
