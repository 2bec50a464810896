"""Real servers for the tests, each on the loopback interface."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import requests


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status, content=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(content)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def reply_json(self, status, body, headers=None):
        self.reply(status, json.dumps(body).encode(), {"Content-Type": "application/json", **(headers or {})})


@contextmanager
def stand_in(handler):
    """Serves a request handler's class, without its log lines, and yields the address."""

    class Quiet(handler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def answers(url):
    with suppress(requests.RequestException):
        return requests.get(url, timeout=5).ok


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Postgres:
    """PostgreSQL refuses to run as root, so there it runs as `nobody`."""

    def __init__(self, folder):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert found, "These tests need PostgreSQL's server programs."
        self._programs = Path(found).resolve().parent
        self._folder = folder
        self.port = free_port()
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", f"{self._folder}/log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def cpu_seconds(self):
        """Of its processes, running or ended."""
        server = psutil.Process(int(Path(self._folder, "postmaster.pid").read_text().split()[0]))
        while True:
            with suppress(psutil.NoSuchProcess):  # one has ended meanwhile, so count again
                ended = server.cpu_times()
                running = [child.cpu_times() for child in server.children()]
                if ended == server.cpu_times():
                    return ended.children_user + ended.children_system + sum(one.user + one.system for one in running)

    def new_database(self):
        import psycopg

        name = f"test_{time.monotonic_ns()}"
        url = f"postgresql://test:hunter2@127.0.0.1:{self.port}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"

    def _run(self, program, *arguments):
        line = [self._programs / program, "--pgdata", self._folder, *arguments]
        subprocess.run(line, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server():
    with TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


# moto forgets everything when it stops, so it stays up and is made to fail while a file exists.
_S3 = """
import logging, os, sys
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple
from werkzeug.wrappers import Response
logging.disable()
moto = DomainDispatcherApplication(create_backend_app)
def app(environ, start):
    return (Response(status=503) if os.path.exists(sys.argv[2]) else moto)(environ, start)
run_simple("127.0.0.1", int(sys.argv[1]), app, threaded=True)
"""


@contextmanager
def s3_server(outage_flag):
    port = free_port()
    process = subprocess.Popen([sys.executable, "-c", _S3, str(port), outage_flag])
    try:
        until(lambda: answers(f"http://127.0.0.1:{port}"))
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_tree(process)


def aws_variables(url):
    """They send every AWS call to this server, and none to a metadata service."""
    credentials = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test")
    return credentials | {"AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true"}


_NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    access_log access.log;
    {server}
}}
"""


@contextmanager
def nginx(folder, server, port):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "These tests need nginx."
    (folder / "nginx.conf").write_text(_NGINX.format(server=server))
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        until(lambda: process.poll() is not None or is_listening(port))
        assert process.poll() is None
        yield
    finally:
        kill_tree(process)


class RunningService:
    """`pagemill serve`, as a user starts it."""

    def __init__(self, store, log, *options):
        self._arguments = ["--store", store, *options]
        self.log = log
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        line = [sys.executable, "-m", "pagemill", "serve", "--port", str(self.port), *map(str, self._arguments)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(line, stdout=log, stderr=log)
        until(lambda: self.process.poll() is not None or answers(f"{self.url}/health"), 240)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        kill_tree(self.process)
