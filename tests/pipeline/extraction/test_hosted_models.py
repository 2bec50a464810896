import math
import time
from email.utils import formatdate

import openai
import pytest

from pagemill import Settings
from pagemill.pipeline.extraction.language_tier import Quotation
from tests.documents import read_document, record_of
from tests.hosted_models import API_VERSION, KEY, Reply, completion, error, hosted_model

TEXT = "The insurance cover is $2,000,000."
COVER = {"amount": "2000000.00", "currency": "USD"}


@pytest.fixture
def service():
    with hosted_model() as model:
        yield model


@pytest.fixture(scope="module")
def document():
    return read_document(TEXT)


@pytest.fixture
def ask(service, document, tmp_path):
    """The field `cover`, which only the model can give."""
    schema = tmp_path / "own.yaml"

    def read(path="/v1", names=("cover",), **options):
        specs = ", ".join(f"{name}: {{type: money, description: the insurance cover}}" for name in names)
        schema.write_text(f"extends: none\nfields: {{{specs}}}")
        model = {"enabled": True, "url": service.url + path, "api_key": KEY, **options}
        return record_of(document, schema, Settings(language_model=model)).fields["cover"]

    return read


def offered(field):
    return [candidate.value for candidate in field.candidates]


def limited(headers):
    return error(429, "rate_limit_exceeded")._replace(headers=headers)


def test_the_stand_in_serves_openais_own_clients(service):
    clients = [
        openai.OpenAI(base_url=f"{service.url}/v1", api_key=KEY),
        openai.OpenAI(base_url=f"{service.url}/openai/v1/", api_key=KEY),
        openai.AzureOpenAI(azure_endpoint=service.url, api_version=API_VERSION, api_key=KEY),
    ]
    for client in clients:
        with client:
            client.chat.completions.parse(model="ours", messages=[], response_format=Quotation)

    assert service.statuses == [200, 200, 200]


@pytest.mark.parametrize(
    "path",
    [
        "/v1",
        "/v1/chat/completions",
        "/openai/v1/",
        "/openai/v1?api-version=preview",
        f"/openai/deployments/ours?api-version={API_VERSION}",
        f"/openai/deployments/ours/?api-version={API_VERSION}",
        f"/openai/deployments/ours/chat/completions?api-version={API_VERSION}",
    ],
)
def test_a_reasoning_model_answers_the_first_request_with_the_default_settings(service, ask, path):
    assert (offered(ask(path)), service.statuses) == ([COVER], [200])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"api_key": "another"}, "invalid_api_key); check `language_model.api_key`"),
        ({"path": "/openai/deployments/ours"}, "check `language_model.url`"),
        ({"temperature": 0}, "unsupported_value, temperature"),
        ({"answer_tokens": 200}, "cut off by `language_model.answer_tokens`"),
    ],
)
def test_a_wrong_setting_is_named_and_not_tried_again(service, ask, options, cause):
    field = ask(**options)

    assert (field.status, len(service.statuses)) == ("processing_failed", 1)
    assert cause in field.reason


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None, refusal=f"I cannot help with: {TEXT}"), "refused"),
        (completion(None, "content_filter"), "content filter"),
        (completion('{"quotation": "$2,0', "length"), "cut off"),
        (error(400, "content_filter", "prompt", message=TEXT), "content_filter"),
        (error(400, code=TEXT), "400"),
        (error(429, "insufficient_quota"), "insufficient_quota"),
        (limited({"Retry-After": "86400"}), "a wait of over"),
        (Reply(307, {}, {"Location": "/openai/v1/chat/completions"}), "307"),
    ],
)
def test_what_another_try_cannot_cure_is_named_at_once_without_the_documents_text(service, ask, reply, cause):
    service.scripted = [reply]
    field = ask()

    assert (field.status, len(service.statuses)) == ("processing_failed", 1)
    assert cause in field.reason
    assert "$2" not in field.reason


@pytest.mark.parametrize(
    "reply",
    [
        completion(None),
        Reply(200, {"choices": []}),
        Reply(502, "Bad gateway"),
        Reply(503, {"error": "loading"}),
        error(409),
        limited({"Retry-After": "soon", "retry-after-ms": "nan"}),
    ],
)
def test_a_passing_fault_is_tried_again(service, ask, reply):
    service.scripted = [reply]

    assert offered(ask(retries=1)) == [COVER]


@pytest.mark.parametrize("form", ["seconds", "date", "milliseconds"])
def test_the_next_try_comes_after_the_wait_that_the_service_asks_for(service, ask, form):
    service.limited_until = math.ceil(time.time()) + 1
    headers = {
        "seconds": {"Retry-After": "2"},
        "date": {"Retry-After": formatdate(service.limited_until, usegmt=True)},
        "milliseconds": {"retry-after-ms": "2000", "Retry-After": "0"},
    }
    service.scripted = [limited(headers[form])]

    assert (offered(ask(retries=1)), service.statuses) == ([COVER], [429, 200])


def test_the_calls_for_other_fields_wait_too(service, ask):
    service.limited_until = time.time() + 1
    service.scripted = [limited({"Retry-After": "1"})]
    field = ask(names=("first", "cover"), retries=0, concurrency=1)

    assert (offered(field), service.statuses) == ([COVER], [429, 200])
