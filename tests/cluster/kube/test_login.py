"""restamp reaches the cluster that kubectl reaches, as the same user."""

import asyncio
import base64
import json
import os
import ssl
import subprocess
import tempfile
from pathlib import Path

import pytest
from aiohttp import web

from restamp.demo.binaries import cache_folder, program
from restamp.errors import ApiError, UserError
from restamp.kube import login
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from tests.support.command import restamp_cli, restamp_main
from tests.support.servers import Server

EXEC = "client.authentication.k8s.io/v1"
REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    # Or the sandbox would install its programs anew in this home.
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_folder().parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("KUBECONFIG", "KUBERNETES_SERVICE_HOST", "POD_NAMESPACE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write(plane, tmp_path):
    """A kubeconfig whose context, cluster and user all have the file's name."""

    def write(name="a", user=None, cluster=None, current=True, **context):
        cluster = {"server": plane.url, "certificate-authority": str(plane.ca_file)} | (
            cluster or {}
        )
        config = {
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user or {"token": plane.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name} | context}],
        }
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(config | ({"current-context": name} if current else {})))
        return str(path)

    return write


@pytest.fixture
def plugin(tmp_path):
    def plugin(script="", status=None, **fields):
        reply = json.dumps({"apiVersion": EXEC, "kind": "ExecCredential", "status": status})
        (tmp_path / "login").write_text(f"#!/bin/sh\n{script}\necho '{reply}'\n")
        (tmp_path / "login").chmod(0o700)
        usual = {"apiVersion": EXEC, "command": "./login", "interactiveMode": "Never"}
        return {"exec": usual | fields}

    return plugin


@pytest.fixture
def pod(plane, tmp_path, monkeypatch):
    account = tmp_path / "serviceaccount"
    account.mkdir()
    files = {"token": "of-the-pod", "namespace": "ci", "ca.crt": plane.ca_file.read_text()}
    for name, content in files.items():
        (account / name).write_text(content)
    monkeypatch.setattr(login, "SERVICE_ACCOUNT", account)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", plane.address)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(plane.port))


def who(credentials):
    async def ask():
        async with connect(credentials) as client:
            return (await client.create(REVIEWS, {}))["status"]["userInfo"]

    with asyncio.Runner() as runner:
        try:
            return runner.run(ask())
        finally:
            runner.run(asyncio.sleep(0.05))  # TLS connections take a few turns of the loop to close


def assert_as_kubectl(monkeypatch, username, *files, context=None):
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(files))
    command = [program("kubectl"), "auth", "whoami", "-o=json", f"--context={context or ''}"]
    theirs = json.loads(subprocess.check_output(command))["status"]["userInfo"]
    assert who(Credentials(context=context)) == theirs
    assert theirs["username"] == username


def test_impersonation(write, plane, monkeypatch):
    extra = {"example.com/scopes": ["a", "b"]}
    user = {"as": "jane", "as-uid": "7", "as-groups": ["x", "y"], "as-user-extra": extra}
    assert_as_kubectl(monkeypatch, "jane", write(user=user | {"token": plane.token}))
    groups = who(Credentials(impersonate={"as": None, "as-groups": ["z"]}))["groups"]
    assert groups == ["z", "system:authenticated"]


def test_the_flags_for_impersonation(write):
    status = ("status", f"--kubeconfig={write()}")
    assert 'User "wait" cannot' in restamp_cli("--as", "wait", *status, code=1).stderr
    restamp_cli(*status, "--as=jane", "--as-group=system:masters", "--as-group=x", "--as-uid=7")
    assert "pass --as" in restamp_main(*status, "--as-group=x", code=1).stderr


def test_files_are_merged(write, plane, tmp_path, monkeypatch):
    first, second = (write(name, {"token": plane.token, "as": name}) for name in "ab")
    bare = write("c", current=False)
    (tmp_path / "empty").touch()
    others = (str(tmp_path / "empty"), str(tmp_path / "absent"), bare)
    assert_as_kubectl(monkeypatch, "a", *others, first, second)
    assert_as_kubectl(monkeypatch, "admin", bare, context="c")


def test_a_token_file_wins_and_is_read_again(write, plane, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(f"{plane.token}\n")
    cluster = {"certificate-authority-data": ""}
    path = write(user={"token": "old", "tokenFile": "token"}, cluster=cluster)
    assert_as_kubectl(monkeypatch, "admin", path)
    credentials = Credentials()
    (tmp_path / "token").write_text("next")
    credentials.refresh(0)
    assert credentials.headers == {"Authorization": "Bearer next"}


def test_a_running_command_keeps_its_context(write, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", f"{write('a', current=False)}:{write('b', namespace='b')}")
    credentials = Credentials()
    write("a")
    credentials.reload()
    assert (credentials.namespace, Credentials().namespace) == ("b", "default")


def test_a_plugin_is_told_what_kubectl_tells_it(write, plugin, plane, tmp_path, monkeypatch):
    script = f'echo "[$KUBERNETES_EXEC_INFO, \\"$PWD $A $1\\"]" | tr -d "\\n" >> {tmp_path}/calls'
    script += f"; echo >> {tmp_path}/calls"
    status = {"token": plane.token, "expirationTimestamp": "2100-01-01T00:00:00Z"}
    more = {"provideClusterInfo": True, "args": ["b"], "env": [{"name": "A", "value": "a"}]}
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "x"}}]
    path = write(user=plugin(script, status, **more), cluster={"extensions": extensions})
    assert_as_kubectl(monkeypatch, "admin", path)
    theirs, *_, ours = map(json.loads, (tmp_path / "calls").read_text().splitlines())
    assert ours == theirs

    credentials = Credentials()
    plugin(status={"token": "next"})
    credentials.refresh(4_102_444_700)
    assert credentials.headers == {"Authorization": f"Bearer {plane.token}"}
    credentials.refresh(4_102_444_770)
    assert credentials.headers == {"Authorization": "Bearer next"}


def test_a_plugin_may_give_a_token_and_a_certificate(write, plugin, plane):
    pair = {"clientCertificateData": "tls.crt", "clientKeyData": "tls.key"}
    status = {field: (plane.folder / name).read_text() for field, name in pair.items()}
    reply = json.dumps({"apiVersion": EXEC, "status": status | {"token": "both"}})
    credentials = Credentials(write(user=plugin(f"printf %s '{reply}'; exit")))
    assert credentials.headers == {"Authorization": "Bearer both"}
    assert credentials._tls_inputs.certificate == status["clientCertificateData"].encode()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"script": "echo session expired >&2; exit 3"}, '"login" failed with exit code 3'),
        ({"script": "echo hunter2; exit"}, "printed no client.authentication.k8s.io/v1 token"),
        ({"status": {"clientCertificateData": "hunter2"}}, "printed no"),
        ({"command": "./absent", "installHint": "Install\nit."}, '("Install it.")'),
        ({"interactiveMode": "Always"}, "needs a terminal"),
    ],
)
def test_a_failing_plugin_stops_the_command(write, plugin, capfd, fields, words):
    done = restamp_main("status", f"--kubeconfig={write(user=plugin(**fields))}", code=1)
    assert words in done.stderr
    assert "hunter2" not in done.stderr
    assert ("session expired" in capfd.readouterr().err) == ("exit code" in words)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"cluster": {"proxy-url": "socks5://127.0.0.1:1"}}, "proxy-url is a socks5 proxy"),
        ({"cluster": {"insecure-skip-tls-verify": True}}, "cannot go with insecure"),
        ({"cluster": {"server": ""}}, "names no cluster with a server"),
        ({"user": {"auth-provider": {"name": "azure"}}}, 'auth-provider "azure" gave no token'),
        ({"current": False}, "no current-context"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(write, fields, words):
    with pytest.raises(UserError, match=words):
        Credentials(write(**fields))


def test_an_oidc_provider_gives_its_token(write):
    token = "a.e30.c"  # its claims are {}, so it does not expire
    provider = {"name": "oidc", "config": {"id-token": token}}
    credentials = Credentials(write(user={"auth-provider": provider}))
    credentials.refresh(0)
    assert credentials.headers == {"Authorization": f"Bearer {token}"}


def test_a_pods_token_is_read_again_and_its_server_may_have_an_ipv6_address(pod, monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "::1")
    credentials = Credentials()
    (login.SERVICE_ACCOUNT / "token").write_text("next\n")
    credentials.refresh(0)
    assert credentials.headers == {"Authorization": "Bearer next"}
    assert credentials.server.startswith("https://[::1]:")


def test_no_credential_is_sent_over_a_network_in_the_clear(write):
    assert Credentials(write(cluster={"server": "http://api.test"})).headers == {}


def test_in_a_pod_the_service_account_comes_last(pod, write, plane, tmp_path, monkeypatch):
    def login(**options):
        credentials = Credentials(**options)
        return credentials.headers["Authorization"].split()[1], credentials.namespace

    assert login() == ("of-the-pod", "ci")
    for wrong in ({"context": "prod"}, {"kubeconfig": str(tmp_path / "absent")}):
        with pytest.raises(UserError, match="there is no kubeconfig"):
            login(**wrong)
    write(".kube/config", current=False, namespace="shop")
    assert login() == ("of-the-pod", "ci")
    assert login(context=".kube/config") == (plane.token, "shop")
    with pytest.raises(UserError, match='no context "prod"'):
        login(context="prod")
    write(".kube/config")
    monkeypatch.setenv("POD_NAMESPACE", "jobs")
    assert login() == (plane.token, "jobs")


class Gateway(Server):
    """An HTTP proxy that answers in place of every server."""

    async def handle(self, request):
        return web.json_response({"status": {"userInfo": request.host}})


def test_the_proxy_variables(write, plane, monkeypatch):
    with Gateway() as gateway:
        url = f"http://127.0.0.1:{gateway.port}"
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, url)
        monkeypatch.setenv("NO_PROXY", "inside.test")
        assert who(Credentials(write(cluster={"server": "http://api.test"}))) == "api.test"
        assert who(Credentials(write()))["username"] == "admin"
        assert Credentials(write(cluster={"server": "https://inside.test"})).proxy is None
        with pytest.raises(ApiError, match=r"through the proxy 127\.0\.0\.1: it answered HTTP"):
            who(Credentials(write(cluster={"proxy-url": url})))


def test_an_empty_certificate_file_is_an_error(write, tmp_path):
    """Not a reason to trust the system's roots, or to go on as nobody."""
    (tmp_path / "empty").touch()
    for fields in (
        {"cluster": {"certificate-authority": "empty"}},
        {"user": {"client-certificate": "empty", "client-key": "empty"}},
    ):
        with pytest.raises(UserError, match="cannot use"):
            Credentials(write(**fields))


def test_a_cluster_without_an_authority_is_checked_against_the_systems_roots(write, plane):
    status = ("status", f"--kubeconfig={write(cluster={'certificate-authority': None})}")
    restamp_cli(*status, variables={"SSL_CERT_FILE": str(plane.ca_file)})
    assert "its certificate is not trusted" in restamp_cli(*status, code=1).stderr


def test_a_quoted_false_does_not_skip_verifying(write):
    cluster = {"certificate-authority": None, "insecure-skip-tls-verify": "false"}
    assert Credentials(write(cluster=cluster)).tls.check_hostname


def test_a_token_of_digits_needs_no_quotes(write):
    assert Credentials(write(user={"token": 123})).headers == {"Authorization": "Bearer 123"}


def test_an_inline_token_stands_in_for_a_missing_file(write):
    credentials = Credentials(write(user={"token": "inline", "tokenFile": "absent"}))
    assert credentials.headers == {"Authorization": "Bearer inline"}
    with pytest.raises(UserError, match="No such file"):
        Credentials(write(user={"tokenFile": "absent"}))


def test_a_malformed_user_is_not_quoted(write):
    path = Path(write())
    config = json.loads(path.read_text())
    nameless = {"user": {"token": "hunter2"}}
    path.write_text(json.dumps(config | {"users": [nameless, *config["users"]]}))
    assert "hunter2" not in restamp_main("status", f"--kubeconfig={path}", code=1).stderr


def test_a_plugin_shows_its_prompt_and_leaves_piped_input_alone(write, plugin, plane, tmp_path):
    user = plugin(f"cat > {tmp_path}/input; echo open this link >&2", {"token": plane.token})
    done = restamp_cli("status", f"--kubeconfig={write(user=user)}", stdin=b"manifests")
    assert "open this link" in done.stderr
    assert (tmp_path / "input").read_text() == ""


@pytest.fixture
def no_temporary_files(tmp_path, monkeypatch):
    """As on a read-only root file system."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


@pytest.mark.usefixtures("no_temporary_files")
def test_inline_keys_are_written_to_no_file(write, plane):
    pair = {"client-certificate-data": "tls.crt", "client-key-data": "tls.key"}
    user = {field: encoded(plane.folder / name) for field, name in pair.items()}
    cluster = {"certificate-authority": None, "certificate-authority-data": encoded(plane.ca_file)}
    credentials = Credentials(write(user=user, cluster=cluster))
    assert credentials._tls_inputs.key == (plane.folder / "tls.key").read_bytes()


@pytest.mark.usefixtures("no_temporary_files")
def test_a_plugins_certificate_is_renewed(write, plugin, plane):
    certificate, key = ((plane.folder / name).read_text() for name in ("tls.crt", "tls.key"))

    def answer(chain):
        status = {"clientCertificateData": chain, "clientKeyData": key}
        status["expirationTimestamp"] = "2100-01-01T00:00:00Z"
        return plugin(f"printf %s '{json.dumps({'apiVersion': EXEC, 'status': status})}'; exit")

    credentials = Credentials(write(user=answer(certificate)))
    first = credentials.tls
    answer(certificate + plane.ca_file.read_text())
    credentials.refresh(4_102_444_700)
    assert credentials.tls is first
    credentials.refresh(4_102_444_770)
    assert credentials.tls is not first


def id_token(expires):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expires}).encode())
    return f"a.{claims.decode().rstrip('=')}.c"


class Issuer(Server):
    """An OIDC issuer with the API server's certificate. Its tokens are always due for renewal."""

    def __init__(self, plane):
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(plane.folder / "tls.crt", plane.folder / "tls.key")
        self.refresh_tokens = []

    def user(self, **fields):
        config = {"idp-issuer-url": f"https://127.0.0.1:{self.port}", "id-token": id_token(1)}
        config |= {"client-id": "id", "client-secret": "hunter2", "refresh-token": "r0"}
        return {"auth-provider": {"name": "oidc", "config": config | fields}}

    async def handle(self, request):
        if request.method == "GET":
            reply = {"token_endpoint": f"https://{request.host}/token"}
        else:
            self.refresh_tokens.append((await request.post())["refresh_token"])
            count = len(self.refresh_tokens)
            reply = {"access_token": "a", "id_token": id_token(count + 1)}
            reply["refresh_token"] = f"r{count}"
        return web.json_response(reply, headers={"Connection": "close"})


@pytest.mark.usefixtures("no_temporary_files")
def test_an_oidc_token_is_renewed_in_memory(write, plane):
    with Issuer(plane) as issuer:
        authority = {"idp-certificate-authority-data": encoded(plane.ca_file)}
        path = Path(write(user=issuer.user(**authority)))
        before = path.read_bytes()
        credentials = Credentials(str(path))
        credentials.refresh(0)
    assert credentials.headers == {"Authorization": f"Bearer {id_token(3)}"}
    assert issuer.refresh_tokens == ["r0", "r1"]
    assert path.read_bytes() == before


@pytest.mark.parametrize("authority", [{}, {"idp-certificate-authority": ""}])
def test_an_oidc_issuer_is_checked_against_the_systems_roots(write, plane, monkeypatch, authority):
    with Issuer(plane) as issuer:
        path = write(user=issuer.user(**authority))
        for roots in (ssl.get_default_verify_paths().openssl_cafile, "/absent"):
            monkeypatch.setenv("SSL_CERT_FILE", roots)
            with pytest.raises(UserError, match="cannot use") as refusal:
                Credentials(path)
            assert "hunter2" not in str(refusal.value)
        assert issuer.refresh_tokens == []
        monkeypatch.setenv("SSL_CERT_FILE", str(plane.ca_file))
        assert Credentials(path).headers == {"Authorization": f"Bearer {id_token(2)}"}


@pytest.mark.parametrize("command", ["--help", "render -t {}", "migrate reloader -f {}"])
def test_a_command_that_needs_no_cluster_does_not_import_the_package(command, tmp_path):
    (tmp_path / "input").write_text("reloader: {}")
    arguments = [word.format(tmp_path / "input") for word in command.split()]
    imports = restamp_cli(*arguments, variables={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "restamp.cli" in imports
    assert "kubernetes.config" not in imports


def test_reloading_credentials_keeps_the_connections_until_a_certificate_changes(plane):
    kubeconfig = plane.write_kubeconfig("reloaded", "first")
    credentials = Credentials(str(kubeconfig))
    pooled_by = credentials.tls
    plane.write_kubeconfig("reloaded", "second")
    credentials.reload()
    assert (credentials.headers["Authorization"], credentials.tls) == ("Bearer second", pooled_by)

    config = json.loads(kubeconfig.read_text())
    authorities = base64.b64encode(plane.ca_file.read_bytes() * 2).decode()
    config["clusters"][0]["cluster"]["certificate-authority-data"] = authorities
    kubeconfig.write_text(json.dumps(config))
    credentials.reload()
    assert credentials.tls is not pooled_by
