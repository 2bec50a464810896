from http.server import BaseHTTPRequestHandler

import pytest

from tests.servers import stand_in


@pytest.fixture(scope="module", autouse=True)
def without_metadata():
    """Ray's dashboard asks the clouds' metadata services where it is, even with usage reports off."""
    with stand_in(BaseHTTPRequestHandler) as proxy, pytest.MonkeyPatch.context() as patch:
        patch.setenv("http_proxy", proxy)
        patch.setenv("HTTP_PROXY", proxy)
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield
