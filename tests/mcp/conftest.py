import json
from contextlib import contextmanager

import pytest

from wikidb import Vault


class Session:
    """The SDK's client, for tests that are not async."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def ask(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        (content,) = result.content
        assert len(content.text) <= 24_000
        assert json.loads(content.text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@pytest.fixture
def connect():
    mcp = pytest.importorskip("mcp", reason="the extra `mcp` is not installed")
    from anyio.from_thread import start_blocking_portal

    @contextmanager
    def connected(server, **options):
        client = mcp.Client(server, read_timeout_seconds=120, **options)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield Session(portal, client)

    return connected


@pytest.fixture
def serve(wiki, connect):
    """A session with a server in this process."""
    from wikidb.mcp.server import build_server

    return lambda **options: connect(
        build_server(lambda warn: Vault(wiki.root, db=wiki.db, warn=warn), **options)
    )


@pytest.fixture
def agent(serve):
    with serve() as session:
        yield session
