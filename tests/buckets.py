"""A stand-in for S3 that can deny single keys and let the credentials expire, with the answers that Amazon's gives."""

from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

from tests.servers import Handler, stand_in

ETAG = {"ETag": "1"}


@contextmanager
def refusing_bucket():
    """`failure` is the status and the code with which it answers everything."""
    state = SimpleNamespace(objects={}, denied=set(), failure=None)

    class Bucket(Handler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            url = urlsplit(self.path)
            key = unquote(url.path).removeprefix("/deals").lstrip("/")
            sent = self.body()
            if state.failure:
                self.refuse(*state.failure)
            elif key in state.denied:
                self.refuse(403, "AccessDenied")
            elif self.command == "PUT":
                state.objects[key] = sent
                self.reply(200, b"", ETAG)
            elif not key:
                self.list(parse_qs(url.query).get("prefix", [""])[0])
            elif key in state.objects:
                self.reply(200, state.objects[key], ETAG)
            else:
                self.refuse(404, "NoSuchKey")

        do_GET = do_HEAD = do_PUT = answer

        def list(self, prefix):
            keys = [key for key in state.objects if key.startswith(prefix)]
            entries = "".join(f"<Contents><Key>{key}</Key><ETag>1</ETag><Size>1</Size></Contents>" for key in keys)
            self.reply(200, f"<ListBucketResult>{entries}</ListBucketResult>".encode())

        def refuse(self, status, code):
            self.reply(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())

    with stand_in(Bucket) as state.url:
        yield state
