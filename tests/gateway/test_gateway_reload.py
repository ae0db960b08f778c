"""A policy that is edited under a running gateway."""

import os
import re
import signal

import pytest
from chat_messages import HELLO
from chat_servers import Gateway, ask
from servers import wait_for

from sixrail import Guard
from sixrail.policy.load import built_in
from sixrail_adapters.gateway.reload import publish, read_published


@pytest.mark.parametrize("name", built_in())
def test_a_published_policy_is_the_same_policy(name, tmp_path):
    policy = Guard({"extends": name, "tools": {"*": {"requires": "approval"}, "pay": {"trusted": True}}}).policy
    publish(policy, tmp_path / "policy.json")
    published = read_published(tmp_path / "policy.json")
    assert (published.digest, published.tool_rule("pay")) == (policy.digest, policy.tool_rule("pay"))


@pytest.mark.parametrize("workers", [1, 2])
def test_one_policy_is_on_the_port(provider, tmp_path, workers):
    def policies():
        return {gateway.http.get("/readyz", headers={"connection": "close"}).json()["policy"] for _ in range(12)}

    def rule():
        call = {"tool": "pay", "arguments": {}, "call_id": "c"}
        return gateway.http.post("/v1/check/call", json=call, headers={"x-sixrail-session": session}).json()["rule"]

    base, policy = tmp_path / "base.yaml", tmp_path / "policy.yaml"
    base.write_text("extends: default\ntools: {pay: {requires: approval}}")
    policy.write_text("extends: base.yaml")
    options = "--policy", policy, "--workers", workers, "--store", f"sqlite:///{tmp_path}/db"
    with Gateway(provider.url, tmp_path, *options, SIXRAIL_KEY="key") as gateway:
        wait_for(lambda: gateway.log.count("startup complete") == workers, "the workers")
        session, first = gateway.session(), policies()
        base.write_text("extends: default\ntools: {pay: {requries: grant}}")
        wait_for(lambda: "was not taken" in gateway.log, "the bad policy to be refused")
        if workers > 1:
            os.kill(int(re.search(r"Started server process \[(\d+)", gateway.log)[1]), signal.SIGKILL)
            wait_for(lambda: gateway.log.count("startup complete") == 3, "the worker to be replaced")
        assert (policies(), rule()) == (first, "approval_required")

        base.write_text("extends: default\nrules: {never: {tool: pay}}")
        wait_for(lambda: "policy is now" in gateway.log, "the good policy to be taken")
        assert (policies(), rule()) == ({Guard(policy).policy.digest}, "rule:never")
        assert ask(gateway.client(session), HELLO)["choices"]
