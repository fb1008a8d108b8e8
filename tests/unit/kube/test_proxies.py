"""Which proxy a request takes."""

import pytest

from restamp.errors import UserError
from restamp.kube.proxies import proxy_for
from restamp.server.replica import notification_sinks
from restamp.server.settings import Settings

PROXY = "http://proxy.test:3128"


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("", "api.example.com", False),
        ("", "localhost:6443", True),
        ("", "[::1]", True),
        ("other, *", "api.example.com", True),
        ("EXAMPLE.com", "api.example.com", True),
        ("example.com", "example.com", True),
        ("example.com", "badexample.com", False),
        (".example.com", "example.com", False),
        ("*.example.com", "api.example.com", True),
        ("example.com:443", "example.com", True),
        ("example.com:443", "example.com:6443", False),
        ("192.0.2.0/24", "192.0.2.1:443", True),
        ("192.0.2.0/24", "198.51.100.1", False),
        ("2.1,,:443", "192.0.2.1", False),
        ("2001:db8::/32", "[2001:db8::1]", True),
        ("2001:db8::1", "[2001:db8::1]", True),
        ("[2001:db8::1]:6443", "[2001:db8::1]:6443", True),
    ],
)
def test_no_proxy(no_proxy, host, is_direct):
    found = proxy_for(f"https://{host}/", {"HTTPS_PROXY": PROXY, "no_proxy": no_proxy})
    assert found == (None if is_direct else PROXY)


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ({"https_proxy": "proxy.test:3128"}, PROXY),
        ({"HTTPS_PROXY": PROXY, "https_proxy": "other"}, PROXY),
        ({"HTTP_PROXY": PROXY, "ALL_PROXY": PROXY}, None),
        ({"HTTPS_PROXY": "socks5://proxy.test", "NO_PROXY": "example.com"}, None),
    ],
)
def test_the_variables(variables, wanted):
    assert proxy_for("https://example.com", variables) == wanted


@pytest.mark.parametrize(
    ("proxy", "words"),
    [("socks5://me:hunter2@proxy.test", "a socks5 proxy"), ("me:hunter2", "not the URL")],
)
def test_a_proxy_that_cannot_be_used_is_named_and_not_quoted(proxy, words):
    with pytest.raises(ValueError, match=f"HTTPS_PROXY is {words}") as refused:
        proxy_for("https://example.com", {"HTTPS_PROXY": proxy})
    assert "hunter2" not in str(refused.value)


def test_notifications_follow_the_variables_unless_they_have_a_proxy_of_their_own(monkeypatch):
    def proxy(host, **settings):
        sinks, _ = notification_sinks(Settings(notify_url=f"https://{host}/", **settings)).read()
        return sinks["url"].proxy

    monkeypatch.setenv("HTTPS_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", "inside.test")
    assert (proxy("chat.test"), proxy("inside.test")) == (PROXY, None)
    assert proxy("inside.test", notify_proxy="http://own.test") == "http://own.test"
    monkeypatch.setenv("HTTPS_PROXY", "socks5://proxy.test")
    with pytest.raises(UserError, match="socks5"):
        proxy("chat.test")
