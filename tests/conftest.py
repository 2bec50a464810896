import json
import math
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.servers import Handler, postgres_server, stand_in

# Ray reads these on import. They keep the tests' own clusters on the loopback interface, and silent.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")


@pytest.fixture(scope="module", autouse=True)
def lenient_gate(request):
    """Tests of jobs, stores and the service need accepted records, so there the gate holds nothing for doubt alone."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.path.is_relative_to(Path(__file__).with_name("pipeline")):
            patch.setenv("PAGEMILL_POLICY__MAX_ERROR", "1")
        yield


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture(scope="session")
def command():
    """Run the command line as a user does."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "pagemill", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def chat_server():
    """A stand-in for an OpenAI-compatible server. Set `answer` to a function from a request to text or a status."""
    state = SimpleNamespace(requests=[], answer=None, model="stand-in", confidence=0.98)

    class Endpoint(Handler):
        def do_GET(self):
            self.reply_json(200, {"data": [{"id": state.model}]})

        def do_POST(self):
            request = json.loads(self.body())
            state.requests.append(request)
            answer = state.answer(request)
            if isinstance(answer, int):
                self.reply_json(answer, {})
            else:
                choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
                if request.get("logprobs"):
                    token = {"token": answer, "logprob": math.log(state.confidence), "top_logprobs": []}
                    choice["logprobs"] = {"content": [token]}
                self.reply_json(200, {"choices": [choice]})

    with stand_in(Endpoint) as url:
        state.url = f"{url}/v1"
        yield state
