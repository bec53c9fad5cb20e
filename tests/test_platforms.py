"""What Windows and macOS do differently, as far as any system can imitate it."""

import errno
import gc
import io
import json
import mimetypes
import os
import stat
import sys
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from samples import EXAMPLES, MARSH, PARK
from tiny_models import write_tiny_model

import wenmai
from wenmai import Library, classification, cli
from wenmai.cli import console, main
from wenmai.cli.paths import with_paths_expanded
from wenmai.core import extras, sharing
from wenmai.library import catalog, disk
from wenmai.library.errors import LibraryError
from wenmai.output.destination import replacing
from wenmai.runtime.workers import call_isolated
from wenmai.vectors.embeddings import load_sentence_model, model_cache, sentence_model
from wenmai.web.app import create_app
from wenmai.web.language import FOLDER

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such call or name")


def test_the_helper_does_not_wait_on_its_standard_input():
    assert not stat.S_ISFIFO(call_isolated(os.fstat, 0).st_mode)


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_a_closed_pipe_is_told_from_a_bad_name(monkeypatch, platform):
    monkeypatch.setattr(console, "sys", SimpleNamespace(platform=platform))
    assert console.is_closed_pipe(BrokenPipeError())
    assert console.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument")) == (platform == "win32")
    assert not console.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.txt"))


@posix_only
def test_macos_is_told_to_empty_the_drives_cache(tmp_path, monkeypatch):
    flushed = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda file, call: flushed.append((os.fstat(file), call)))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    disk.write_synced(tmp_path / "a", [b"a"])
    assert flushed == [((tmp_path / "a").stat(), 51), (tmp_path.stat(), 51)]


@posix_only
def test_a_drive_may_be_unable_to_sync_a_folder_but_may_not_fail_to(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)
    code = errno.EINVAL
    disk.write_synced(tmp_path / "a", [b"a"])
    assert (tmp_path / "a").read_bytes() == b"a"
    code = errno.EIO
    with pytest.raises(LibraryError, match="could not be written"):
        disk.write_synced(tmp_path / "b", [b"b"])


@pytest.mark.parametrize("name", ["文 库", "50%41#1", pytest.param("a?mode=ro&b\\c", marks=posix_only)])
def test_a_catalog_opens_under_any_name(tmp_path, name):
    with closing(catalog.connect(tmp_path / name, "mode=rwc")) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert [path.name for path in tmp_path.iterdir()] == [name]


@posix_only
def test_a_catalog_opens_on_a_windows_share(tmp_path, monkeypatch):
    class Share(PureWindowsPath):
        def absolute(self):
            return self

    monkeypatch.chdir(tmp_path)  # here the whole path is one file's name
    with closing(catalog.connect(Share(r"\\server\share\a"), "mode=rwc")) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert [path.name for path in tmp_path.iterdir()] == [r"\\server\share\a"]


def test_examples_on_two_drives_take_their_folders_names(monkeypatch):
    monkeypatch.setattr(classification, "PurePath", PureWindowsPath)
    assert classification.folder_labels([r"C:\a\sport\1.txt", None, r"D:\law\2.txt"]) == ["sport", "", "law"]


def test_static_files_keep_their_types_whatever_the_registry_says(tmp_path):
    files = {path.suffix: path for path in FOLDER.glob("static/*.*")}
    for extension in files:
        mimetypes.add_type("text/plain", extension)
    app = create_app(Library(tmp_path / "library"))
    signed = {"Authorization": f"Bearer {app.state.access.token}"}
    with TestClient(app, base_url="http://127.0.0.1", headers=signed) as client:
        types = {client.get(f"/static/{path.name}").headers["content-type"] for path in files.values()}
    assert {kind.partition(";")[0] for kind in types} == {"text/css", "text/javascript", "image/svg+xml"}


def held_files():
    """Those that this process has open or mapped."""
    held = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            held.add(str(link.readlink()))
    return held


@pytest.fixture
def windows(monkeypatch):
    """A file that is open or mapped cannot be deleted, renamed or replaced. `on_wait` stands for a pause."""
    if sys.platform != "linux":
        pytest.skip("only Linux lists a process's files")
    system = SimpleNamespace(refused=[], on_wait=lambda: None)

    def strict(call):
        def checked(*paths, dir_fd=None):
            folder = "" if dir_fd is None else f"/proc/self/fd/{dir_fd}"
            for path in {os.path.realpath(Path(folder, path)) for path in paths} & held_files():
                system.refused.append(Path(path).name)
                raise PermissionError(errno.EACCES, "Access is denied", path)
            return call(*paths) if dir_fd is None else call(*paths, dir_fd=dir_fd)

        return checked

    for name in ("unlink", "remove", "rename", "replace"):
        monkeypatch.setattr(os, name, strict(getattr(os, name)))
    monkeypatch.setattr(sharing, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(sharing, "time", SimpleNamespace(sleep=lambda _: system.on_wait()))
    return system


def run(*args, **options):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_no_command_changes_a_file_that_it_holds(windows, tmp_path, tiny_model):
    folder = tmp_path / "library"
    run("index", folder, EXAMPLES / "en", "--model", tiny_model, "-j", 1)
    run("index", folder, EXAMPLES / "papers", "-", "-j", 1, input=PARK)
    for _ in range(2):
        run("search", folder, "marsh", "-o", tmp_path / "hits.xlsx")
    run("check", EXAMPLES / "zh", "--against", folder, "--store", folder, "-j", 1)
    run("remove", folder, "--from", EXAMPLES / "papers")
    run("rebuild", folder, "-j", 1)
    run("compact", folder)
    (check,) = disk.check_files(folder)
    run("checks", "delete", folder, check)
    run("verify", folder)
    assert windows.refused == []


def test_a_segment_that_a_reader_has_mapped_goes_with_a_later_write(windows, tmp_path):
    reader, writer = Library(tmp_path / "library"), Library(tmp_path / "library")
    writer.add({"marsh": MARSH, "park": PARK})
    assert len(reader.search("marsh")) == 1
    (old,) = writer.path.glob("*.segment")
    writer.remove("marsh")
    assert old.exists()
    assert len(reader.search("marsh")) == 0
    gc.collect()
    writer.add({"owl": "An owl."})
    assert not old.exists()
    assert writer.verify().ok


def test_a_check_is_deleted_once_its_reader_lets_go(windows, tmp_path):
    run("check", EXAMPLES / "zh", "--store", tmp_path / "library", "-j", 1)
    (path,) = (tmp_path / "library" / disk.CHECKS).glob("*.sqlite")
    with path.open("rb") as reader:
        refusal = CliRunner().invoke(main, ["checks", "delete", str(tmp_path / "library"), path.stem])
        assert "open in another program" in refusal.stderr
        windows.on_wait = reader.close
        run("checks", "delete", tmp_path / "library", path.stem)
    assert not path.exists()


def test_an_output_is_replaced_once_a_scanner_lets_go(windows, tmp_path):
    (path := tmp_path / "out.txt").write_bytes(b"old")
    with path.open("rb") as scanner:
        with pytest.raises(wenmai.WenmaiError, match="open in another program"), replacing(path) as stream:
            stream.write(b"new")
        assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
        windows.on_wait = scanner.close
        with replacing(path) as stream:
            stream.write(b"new")
    assert path.read_bytes() == b"new"


def test_an_output_that_excel_holds_is_refused_before_the_work(windows, tmp_path, monkeypatch):
    def denied(path, mode):
        assert path.name == "out.xlsx"
        raise PermissionError(errno.EACCES, "Permission denied")

    (tmp_path / "out.xlsx").touch()
    monkeypatch.setattr(Path, "open", denied)
    with pytest.raises(wenmai.WenmaiError, match="open in another program"), replacing(tmp_path / "out.xlsx"):
        pytest.fail("the work began")


def test_the_model_cache_copes_with_parts_that_are_mapped(windows, tmp_path, monkeypatch):
    def load(seed):
        write_tiny_model(tmp_path / "model", noise=0.1, seed=seed)
        return load_sentence_model(tmp_path / "model", download=False).identity

    monkeypatch.setenv("WENMAI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sentence_model, "_encoders", {})
    (tmp_path / "model").mkdir()
    first = load(1)
    in_a_server = model_cache.read_parts(first.digest)
    assert load(1) == first  # the same files, written again
    assert model_cache.recall(first.name), "or every process would prepare it again"
    load(2)
    del in_a_server
    last = load(3)
    assert [path.name for path in model_cache.cache_folder().glob("*.npy")] == [f"{last.digest}.words.npy"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("summarize *.txt -n 1", "summarize owl1.txt owl[1].txt owls.txt -n 1"),
        ("summarize owl[1].txt none*", "summarize owl[1].txt none*"),
        ("summarize owls* --query owls*", "summarize owls.txt --query owls*"),
        ("search $SHELF owl* $SHELF ~ -oak", "search notes owl* $SHELF ~ -oak"),
        ("checks add $SHELF 1 --against owls*", "checks add notes 1 --against owls.txt"),
        ("summarize --wrong", "summarize --wrong"),
        ("--version", "--version"),
        ("", ""),
    ],
)
def test_on_windows_only_paths_are_expanded(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHELF", "notes")
    for name in ("owls.txt", "owl1.txt", "owl[1].txt"):
        Path(name).touch()
    assert with_paths_expanded(main, typed.split()) == meant.split()


def test_on_windows_the_command_expands_its_own_paths(monkeypatch, capsys):
    typed = ["wenmai", "text", str(EXAMPLES / "en" / "flood*"), "-j", "1"]
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", argv=typed))
    main(standalone_mode=False)
    assert "marsh" in capsys.readouterr().out


def test_windows_is_given_an_install_command_that_it_can_run(monkeypatch):
    monkeypatch.setattr(
        extras, "sys", SimpleNamespace(platform="win32", executable=r"C:\My Tools\python.exe")
    )
    assert extras.install_command("mcp").startswith(r'"C:\My Tools\python.exe" -m pip install -e ')
    assert "'" not in extras.install_command("mcp")


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("encoding", ["cp936", "cp950", "cp1252", "cp437"])
@pytest.mark.parametrize("device", [Terminal, io.BytesIO])
def test_every_console_encoding_gets_the_whole_text(tmp_path, monkeypatch, encoding, device):
    def shown(*args):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream := io.TextIOWrapper(device(), encoding))
            main([*args], standalone_mode=False)
            stream.flush()
            return stream.buffer.getvalue().decode(encoding if device is Terminal else "utf-8")

    text = "湿地的 café is in Århus 🐦."
    (path := tmp_path / "湿地.txt").write_text(text, encoding="utf-8")
    record = json.loads(shown("text", str(path), "--format", "jsonl"))
    assert (record["id"], record["text"]) == (str(path), text)
    escaped = text.encode(encoding, "backslashreplace").decode(encoding)
    assert (escaped if device is Terminal else text) in shown("text", str(path))
    assert "Usage" in shown("search", "--help")
