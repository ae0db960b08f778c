from pathlib import Path

import pytest
from chat_servers import Gateway


@pytest.fixture(scope="session")
def policy_file():
    return Path(__file__).with_name("policy.yaml")


@pytest.fixture(scope="session")
def gateway(running_provider, tmp_path_factory):
    """The default policy."""
    folder = tmp_path_factory.mktemp("gateway")
    options = "--max-body", 1_000_000, "--audit-log", folder / "audit.log"
    with Gateway(running_provider.url, folder, *options) as gateway:
        gateway.audit_log = folder / "audit.log"
        yield gateway


@pytest.fixture(scope="session")
def strict(running_provider, tmp_path_factory, policy_file):
    """A policy with grants, approvals and a budget."""
    with Gateway(running_provider.url, tmp_path_factory.mktemp("strict"), "--policy", policy_file) as gateway:
        yield gateway
