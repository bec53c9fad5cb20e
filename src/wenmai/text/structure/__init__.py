"""Which block is a title, a heading, a caption, a reference and so on."""

from wenmai.text.structure.roles import assign_roles, blocks_of_each, find_blocks

__all__ = ["assign_roles", "blocks_of_each", "find_blocks"]
