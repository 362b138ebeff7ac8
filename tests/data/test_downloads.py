"""Real downloads, from a server on loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lapweave._utils.errors import InputError
from lapweave.data.catalog.download import obtain

CONTENT = b"0123456789" * 1000
HASH = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, seen = self.path.split("/")[1], self.server.seen
        seen.append(kind)
        if kind == "missing" or (kind == "flaky" and seen.count(kind) < 3):
            return self.send_error(503 if kind == "flaky" else 404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        return self.wfile.write(
            {"truncated": CONTENT[:500], "altered": CONTENT[::-1]}.get(kind, CONTENT)
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("LAPWEAVE_MIRROR", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("lapweave.data.catalog.download.PAUSE_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def entry(server, *kinds, hashed=True):
    sources = [
        {"url": f"http://127.0.0.1:{server.server_port}/{kind}/set.bin"}
        | ({"hash": HASH} if hashed else {})
        for kind in kinds
    ]
    return {"name": "set", "terms": "Free", "files": [sources], "pinned": hashed}


def check(folder):
    if (folder / "set.bin").read_bytes() != CONTENT:
        raise InputError("not whole")


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("kinds", [["flaky"], ["missing", "truncated", "altered", "good"]])
def test_a_download_retries_moves_on_and_is_made_once(server, tmp_path, kinds, hashed, capsys):
    for _ in range(2):
        folder = obtain(entry(server, *kinds, hashed=hashed), tmp_path, check)
    assert [file.read_bytes() for file in folder.iterdir()] == [CONTENT]
    assert (
        server.seen == (kinds * 3 if kinds == ["flaky"] else kinds)
        and "100%" in capsys.readouterr().err
    )


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("kind", ["truncated", "altered", "missing"])
def test_a_bad_file_is_never_kept_and_the_message_says_what_to_put_where(
    server, tmp_path, kind, hashed
):
    with pytest.raises(InputError, match=f"Put set.bin in {tmp_path}/set/"):
        obtain(entry(server, kind, hashed=hashed), tmp_path, check)
    assert not list((tmp_path / "set").iterdir())


def test_offline_gets_the_same_message(server, tmp_path):
    server.shutdown(), server.server_close()
    with pytest.raises(InputError, match=r"Put set\.bin in .*ConnectionError"):
        obtain(entry(server, "good"), tmp_path, check)


def test_a_mirror_comes_before_any_download_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LAPWEAVE_MIRROR", str(tmp_path))
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "any name.bin").write_bytes(CONTENT)
    assert (
        obtain(entry(server, "good"), tmp_path / "data", check) == tmp_path / "set"
        and not server.seen
    )
    (tmp_path / "set" / "any name.bin").write_bytes(CONTENT[:5])
    with pytest.raises(InputError, match="truncated or altered"):
        obtain(entry(server, "good"), tmp_path / "data", check)


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_download_follows_the_umask(server, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        folder = obtain(entry(server, "good"), tmp_path, check)
    finally:
        os.umask(before)
    assert (folder / "set.bin").stat().st_mode & 0o777 == mode


def test_a_file_put_in_place_during_a_download_is_kept(server, tmp_path):
    mine = tmp_path / "set" / "set.bin"
    obtain(entry(server, "good", hashed=False), tmp_path, lambda _: mine.write_text("mine"))
    assert mine.read_text() == "mine"


def test_a_users_own_file_in_a_datasets_folder_is_not_to_be_deleted(server, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "mine.bin").write_text("mine")
    with pytest.raises(InputError, match="Move it out of") as caught:
        obtain(entry(server, "good"), tmp_path, check)
    assert "delete it" not in str(caught.value)


def test_files_of_one_name_are_kept_in_their_subfolders_and_each_is_checked(server, tmp_path):
    ((source,),) = (one := entry(server, "good"))["files"]
    both = one | {"files": [[source | {"name": f"{part}/set.bin"}] for part in ("train", "test")]}
    folder = obtain(both, tmp_path, check)
    assert sorted(path.name for path in folder.iterdir()) == ["test", "train"]
    (folder / "test" / "set.bin").write_bytes(CONTENT[:5])
    with pytest.raises(InputError, match=r"not the published test/set\.bin"):
        obtain(both, tmp_path, check)
