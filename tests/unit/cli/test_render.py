"""`restamp render`."""

import json

import pytest
import yaml

from tests.support import objects as o
from tests.support.command import restamp_main


def test_render_from_manifests_follows_a_chain(tmp_path):
    objects = [
        o.config_template("outer", {"app.json": '{"url": $(url|json)}'}, o.env_from("inner")),
        o.config_template("inner", {"url": "db://$(DB_PW|url)@h"}, o.env("db", "pw")),
        o.secret("db", pw="a/b"),
    ]
    inner, outer = yaml.safe_load(restamp_main("render", "-f-", objects=objects).stdout)["items"]
    assert (inner["kind"], outer["metadata"]["name"]) == ("Secret", "outer")
    restamp_main("render", "-f-", "--to", tmp_path, objects=objects)
    assert json.loads((tmp_path / "app.json").read_text()) == {"url": "db://a%2Fb@h"}
    assert (
        "Secret/db does not exist"
        in restamp_main("render", "-f-", objects=objects[:2], code=1).stderr
    )
    escaping = o.config_template("t", {"../x": ""})
    restamp_main("render", "-f-", "--to", tmp_path / "out", objects=[escaping], code=1)
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (o.config_template("b", {"f": "2"}), "2 templates give f;"),
        (o.config_template("b", {"g": "2"}, output={"name": "a"}), "give ConfigMap/default/a;"),
        (o.config_template("b", {"port": 8080}), "port: it is not text"),
    ],
)
def test_render_loses_no_file(tmp_path, second, words):
    objects = [o.config_template("a", {"f": "1"}), second]
    assert words in restamp_main("render", "-f-", "--to", tmp_path, objects=objects, code=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_render_in_an_init_container(tmp_path):
    for name, content in {
        "in/node.conf": "$(POD_NAME) $(password|shell)",
        "vars/password": "it's",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).with_name("..data").mkdir()
        (tmp_path / name).write_text(content)
    arguments = ("render", "-t", tmp_path / "in", "--vars-dir", tmp_path / "vars")
    restamp_main(
        *arguments, "--to", tmp_path / "out", "--mode=0400", variables={"POD_NAME": "db-0"}
    )
    written = tmp_path / "out/node.conf"
    assert (written.read_text(), written.stat().st_mode & 0o777) == ("db-0 'it'\\''s'", 0o400)
    assert 'node.conf:1: "POD_NAME" is not a variable' in restamp_main(*arguments, code=1).stderr


def test_a_write_that_fails_leaves_no_rendered_file_behind(tmp_path):
    (tmp_path / "f").mkdir()
    objects = [o.config_template("a", {"f": "1"})]
    failed = restamp_main("render", "-f-", "--to", tmp_path, objects=objects, code=1)
    assert "cannot write to" in failed.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["f"]
