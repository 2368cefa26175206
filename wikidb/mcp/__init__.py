"""The vault for agents, over the Model Context Protocol. It needs the extra `mcp`.

`tools` says what can be asked, `bounds` keeps each answer small, and `server` speaks the protocol.
"""
