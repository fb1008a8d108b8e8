"""Which proxy a request goes through. The rules are Go's, so kubectl goes the same way."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

_USUAL_PORTS = {"http": 80, "https": 443}


def proxy_for(url: str, environment: Mapping[str, str]) -> str | None:
    """A URL's proxy by HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Raises ValueError if unusable."""

    def variable(name: str) -> str:
        return environment.get(name) or environment.get(name.lower(), "")

    target = urlsplit(url)
    name = f"{target.scheme.upper()}_PROXY"
    proxy, exceptions = variable(name), variable("NO_PROXY").lower().split(",")
    if not proxy or is_loopback(url) or any(_covers(e.strip(), target) for e in exceptions):
        return None
    return usable_proxy(proxy if "://" in proxy else f"http://{proxy}", name)


def usable_proxy(proxy: str, setting: str) -> str:
    """Returns `proxy` if usable. An error quotes only its scheme: the rest may hold a password."""
    scheme = proxy.partition("://")[0].lower()
    if scheme in ("socks4", "socks5", "socks5h"):
        raise ValueError(f"{setting} is a {scheme} proxy, and restamp takes only http and https")
    with suppress(ValueError):
        if scheme in _USUAL_PORTS and (url := urlsplit(proxy)).hostname and url.port != 0:
            return proxy
    raise ValueError(f"{setting} is not the URL of an http or https proxy")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _covers(entry: str, target: SplitResult) -> bool:
    """Whether a NO_PROXY entry matches: `*`, a range, or a host or domain with optional port."""
    if entry == "*":
        return True
    pattern, colon, port = entry.rpartition(":")
    if not colon or (":" in pattern and not pattern.endswith("]")):
        pattern, port = entry, ""
    if not pattern or port not in ("", str(target.port or _USUAL_PORTS.get(target.scheme))):
        return False
    host = target.hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        # `.example.com` and `*.example.com` leave out the domain itself.
        return host == pattern or host.endswith("." + pattern.removeprefix("*.").removeprefix("."))
    with suppress(ValueError):
        return address in ip_network(pattern.strip("[]"), strict=False)
    return False
