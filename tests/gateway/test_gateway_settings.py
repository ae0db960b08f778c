import pytest

from sixrail_adapters.gateway.settings import Settings


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_upstream_is_a_host_a_base_url_or_the_whole_endpoint(path):
    settings = Settings(f"https://llm.test{path}?api-version=2")
    assert settings.url("chat/completions") == "https://llm.test/v1/chat/completions?api-version=2"
    assert settings.url("models") == "https://llm.test/v1/models?api-version=2"
