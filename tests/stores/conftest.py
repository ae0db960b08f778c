import pytest

from sixrail.stores import cipher, open_store


@pytest.fixture(autouse=True)
def passphrase(monkeypatch):
    monkeypatch.setenv("SIXRAIL_KEY", "a passphrase for tests")
    monkeypatch.setattr(cipher, "SCRYPT_COST", 2**4)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/state.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request):
    opened = open_store(None if request.param == "memory" else request.getfixturevalue(f"{request.param}_url"))
    yield opened
    opened.close()
