"""Real servers from Debian's packages, on loopback, for tests and benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name, package):
    """The path of a program. Without it the test skips."""
    path = (
        shutil.which(name)
        or shutil.which(name, path="/usr/sbin")
        or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    )
    return Path(path) if path else pytest.skip(f"needs Debian's `{package}` package")


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Postgres:
    """A throwaway cluster. PostgreSQL refuses to run as root, so under root it runs as `postgres`."""

    PASSWORD = "pw-4f1c9e-for-tests"

    def __enter__(self):
        self._bin = program("initdb", "postgresql").resolve().parent
        self._as = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
        # A database is hundreds of files, which some disks take half a second to delete.
        has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**31
        self._folder = Path(tempfile.mkdtemp(prefix="sixrail-pg-", dir="/dev/shm" if has_room else None))
        self.data, self.port, self._process, self._databases = self._folder / "data", free_port(), None, 0
        (self._folder / "password").write_text(self.PASSWORD)
        if self._as:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "postgres")
        initdb = [self._bin / "initdb", "-D", self.data, "-U", "sixrail", "-A", "scram-sha-256", "--pwfile=password"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **self._as)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgresql://sixrail:{self.PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        self._databases += 1
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test{self._databases}")
        return self.url(f"test{self._databases}")

    def start(self):
        if self._process:
            return
        command = [self._bin / "postgres", "-D", self.data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        with open(self._folder / "log", "a") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stderr=log, **self._as)
        ready = [self._bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")

    def stop(self):
        """End every connection with no clean shutdown, as a crash would."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
            self._process = None

    @contextmanager
    def frozen(self):
        """Keep connections open and answer nothing."""
        pid = self._process.pid
        os.kill(pid, signal.SIGSTOP)
        children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        try:
            _signal(children, signal.SIGSTOP)
            yield
        finally:
            _signal([*children, pid], signal.SIGCONT)


class PgBouncer:
    """In transaction mode, with few server connections, so that a client's statements run on different ones."""

    def __init__(self, postgres, pool_size=4):
        self._program, self._postgres, self._pool_size = program("pgbouncer", "pgbouncer"), postgres, pool_size
        self.port = free_port()

    def __enter__(self):
        folder = self._postgres.data.parent
        (folder / "users").write_text(f'"sixrail" "{Postgres.PASSWORD}"')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\n"
            f"pool_mode = transaction\ndefault_pool_size = {self._pool_size}\nserver_round_robin = 1\n"
        )
        command = [self._program, "-q", folder / "pgbouncer.ini"]
        self._process = subprocess.Popen(command, cwd=folder, **self._postgres._as)
        wait_for(self._listens, "PgBouncer")
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def new_database(self):
        return self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self.port}/")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Prometheus:
    def __init__(self, folder):
        self._program, self._folder, self._process = program("prometheus", "prometheus"), folder, None
        self._address = f"127.0.0.1:{free_port()}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process:
            self._process.kill()
            self._process.wait()

    def scrape(self, target, rules=()):
        job = {"job_name": "sixrail", "static_configs": [{"targets": [target]}]}
        every = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config = self._folder / "prometheus.json"
        config.write_text(json.dumps({"global": every, "scrape_configs": [job], "rule_files": list(map(str, rules))}))
        options = [f"--config.file={config}", f"--storage.tsdb.path={self._folder / 'tsdb'}"]
        self._process = subprocess.Popen(
            [self._program, *options, f"--web.listen-address={self._address}"], stderr=subprocess.DEVNULL
        )
        wait_for(lambda: self.query("up == 1"), "Prometheus's first scrape")

    def query(self, expression):
        """The series that an instant query returns; none while the server starts."""
        try:
            response = httpx.get(f"http://{self._address}/api/v1/query", params={"query": expression}, trust_env=False)
        except httpx.TransportError:
            return []
        return [] if response.status_code == 503 else response.raise_for_status().json()["data"]["result"]
