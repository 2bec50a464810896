"""A stand-in for S3 that can deny single keys and let the credentials expire, as Amazon's answers it."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

from tests.servers import stand_in


@contextmanager
def refusing_bucket():
    """`failure` is the status and the code with which it answers everything."""
    state = SimpleNamespace(objects={}, denied=set(), failure=None)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            url = urlsplit(self.path)
            key = unquote(url.path).removeprefix("/deals").lstrip("/")
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if state.failure:
                self.refuse(*state.failure)
            elif key in state.denied:
                self.refuse(403, "AccessDenied")
            elif self.command == "PUT":
                state.objects[key] = sent
                self.reply(200, b"")
            elif not key:
                self.list(parse_qs(url.query).get("prefix", [""])[0])
            elif key in state.objects:
                self.reply(200, state.objects[key])
            else:
                self.refuse(404, "NoSuchKey")

        do_GET = do_HEAD = do_PUT = answer

        def list(self, prefix):
            keys = [key for key in state.objects if key.startswith(prefix)]
            entries = "".join(f"<Contents><Key>{key}</Key><ETag>1</ETag><Size>1</Size></Contents>" for key in keys)
            self.reply(200, f"<ListBucketResult>{entries}</ListBucketResult>".encode())

        def refuse(self, status, code):
            self.reply(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", "1")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    with stand_in(Handler) as state.url:
        yield state
