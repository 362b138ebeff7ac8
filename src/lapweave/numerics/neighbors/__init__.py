"""Nearest-neighbor search.

`search.search` is the way in: it sets repeated rows aside, and chooses between `exact` and
`approximate`. Both find their candidates with `shortlist`.
"""
