"""A library as read-only tools for an assistant, by the Model Context Protocol.

`tools.py` has a method for each tool, whose signature and docstring are what the assistant is shown.
`answers.py` keeps what they return small, and `server.py` hands them to the `mcp` package.
"""
