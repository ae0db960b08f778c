import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import settings
from servers import Postgres, Prometheus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """The server, for a test that calls `stop()` and `start()`, or enters `frozen()`. It is left running."""
    yield postgres_server
    postgres_server.start()


@pytest.fixture
def postgres_url(postgres, monkeypatch):
    """A fresh database. `SIXRAIL_KEY` is set, since a durable store needs one."""
    monkeypatch.setenv("SIXRAIL_KEY", "a passphrase for tests")
    return postgres.new_database()


@pytest.fixture
def prometheus(tmp_path):
    """Call `prometheus.scrape("127.0.0.1:PORT")` to start it."""
    with Prometheus(tmp_path) as server:
        yield server


@pytest.fixture
def otlp_bodies(monkeypatch):
    """The bodies that an OTLP receiver on loopback is sent."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield bodies
        server.shutdown()


@pytest.fixture(scope="session")
def running_provider():
    from chat_servers import Provider  # so that other tests do not import its clients

    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(running_provider):
    running_provider.reset()
    return running_provider


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
