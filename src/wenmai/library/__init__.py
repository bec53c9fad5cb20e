"""The stored library: a SQLite catalog of whole documents, and segments that index them.

`api/library/` is the way in. See docs/format.md.
"""
