"""Finding, downloading and caching a sentence model, and refusing one that cannot be run."""

import hashlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import zipfile
from collections import OrderedDict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tiny_models import module, write_json, write_tiny_model

from wenmai import ReadError, UsageError, WenmaiError
from wenmai.vectors.embeddings import load_sentence_model, sentence_model

TEXTS = ["Owls hunt at night.", "湿地"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WENMAI_CACHE", str(tmp_path / "cache"))
    return write_tiny_model(tmp_path / "model", noise=0.1)


def load(folder):
    """As a new process would."""
    sentence_model._encoders.clear()
    return load_sentence_model(folder, download=False)


def change(path, **values):
    write_json(path, json.loads(path.read_bytes()) | values)


def test_a_copy_is_the_same_model_and_a_change_is_another(folder, tmp_path):
    digests = [load(folder).identity.digest]
    assert load(shutil.copytree(folder, tmp_path / "copy")).identity.digest == digests[0]
    write_tiny_model(folder, noise=0.1, seed=1)
    digests.append(load(folder).identity.digest)
    write_json(folder / "config_sentence_transformers.json", {"prompts": {"query": "owl "}})
    digests.append(load(folder).identity.digest)
    change(folder / "1_Pooling/config.json", pooling_mode="cls")
    assert len({*digests, load(folder).identity.digest}) == 4
    assert len(list((tmp_path / "cache/models").glob("*.npz"))) == 2  # the copy's, and the latest


def flip_a_bit(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize("ending", ["npz", "npy", "json"])
def test_a_damaged_cache_is_made_again(folder, tmp_path, ending):
    expected = load(folder).encode(TEXTS)
    [path] = (tmp_path / "cache/models").glob(f"*.{ending}")
    whole = path.read_bytes()
    for damaged in [b"", whole[:-9], *([flip_a_bit(whole)] if ending == "npz" else [])]:
        path.write_bytes(damaged)
        assert (load(folder).encode(TEXTS) == expected).all()
        assert path.stat().st_size == len(whole)


def test_a_model_works_where_no_cache_can_be_written(folder, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert load(folder).encode(TEXTS).shape == (2, 128)


def test_a_worker_refuses_other_weights_than_its_caller_s(folder, tmp_path):
    model = load(folder)
    shutil.rmtree(tmp_path / "cache")
    write_tiny_model(folder, noise=0.1, seed=1)
    sentence_model._encoders.clear()
    with pytest.raises(ReadError, match="same model"):
        model.encode(TEXTS)


@pytest.mark.parametrize(
    ("file", "values", "message"),
    [
        ("config.json", {"model_type": "qwen3"}, r"not supported \(model_type=qwen3\)"),
        ("config.json", {"position_embedding_type": "relative_key"}, "not supported"),
        ("config.json", {"hidden_act": "swiglu"}, r"not supported \(swiglu\)"),
        ("config.json", {"auto_map": {"AutoModel": "own.Model"}}, "code of its own"),
        ("config.json", {"num_hidden_layers": 3}, "weights lack encoder.layer.2"),
        ("config.json", {"num_attention_heads": 5}, "could not be loaded"),
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "not supported"),
        ("sentence_bert_config.json", {"max_seq_length": 2}, "could not be loaded"),
        ("modules.json", [{"type": "own.Module", "path": ""}], "code of its own"),
        ("modules.json", [module("StaticEmbedding", "")], r"not supported \(StaticEmbedding\)"),
        ("modules.json", [module("Transformer", ".."), module("Pooling", "")], "outside its own folder"),
        ("modules.json", b"[{", "modules.json"),
        ("model.safetensors", b"version 1 of a pointer to the real file", "could not be loaded"),
        ("model.safetensors", None, "model.safetensors is missing"),
        ("tokenizer.json", None, "tokenizer.json is missing"),
        ("1_Pooling/config.json", None, "1_Pooling/config.json is missing"),
    ],
)
def test_a_model_that_cannot_be_run_says_why(folder, file, values, message):
    if isinstance(values, dict):
        change(folder / file, **values)
    elif isinstance(values, list):
        write_json(folder / file, values)
    elif values:
        (folder / file).write_bytes(values)
    else:
        (folder / file).unlink()
    with pytest.raises(ReadError, match=message):
        load(folder)


def test_a_tokenizer_with_more_words_than_the_weights_is_refused(folder):
    weights, name = load_file(folder / "model.safetensors"), "embeddings.word_embeddings.weight"
    save_file(weights | {name: weights[name][:50]}, folder / "model.safetensors")
    with pytest.raises(ReadError, match="weights lack"):
        load(folder)


def test_a_file_is_no_sentence_model(folder):
    with pytest.raises(UsageError, match="is a file"):
        load(folder / "config.json")


def test_an_older_model_needs_only_its_list_of_words(folder):
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    expected = load(folder).encode(["Owls hunt at night.", "猫狗"])
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    assert (load(folder).encode(["Owls hunt at night.", "猫狗"]) == expected).all()


def save_as_torch(weights, path, zipped, monkeypatch):
    """The two layouts of `torch.save`."""

    def rebuild(): ...

    rebuild.__module__, rebuild.__qualname__ = "torch._utils", "_rebuild_tensor_v2"
    kind = type("FloatStorage", (), {"__module__": "torch"})
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(FloatStorage=kind))
    monkeypatch.setitem(sys.modules, "torch._utils", SimpleNamespace(_rebuild_tensor_v2=rebuild))

    class Pickler(pickle.Pickler):
        def reducer_override(self, value):
            if not isinstance(value, np.ndarray):
                return NotImplemented
            [name] = (name for name in weights if weights[name] is value)
            return rebuild, (
                SimpleNamespace(key=name),
                0,
                value.shape,
                [s // 4 for s in value.strides],
                False,
            )

        def persistent_id(self, value):
            return ("storage", kind, value.key, "cpu", 0) if isinstance(value, SimpleNamespace) else None

    Pickler(described := BytesIO(), 2).dump(OrderedDict(weights))
    monkeypatch.delitem(sys.modules, "torch")
    if zipped:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("saved/data.pkl", described.getvalue())
            for name, value in weights.items():
                archive.writestr(f"saved/data/{name}", value.tobytes())
    else:
        stored = b"".join(value.size.to_bytes(8, "little") + value.tobytes() for value in weights.values())
        path.write_bytes(pickle.dumps(1, 2) * 3 + described.getvalue() + pickle.dumps(list(weights)) + stored)


@pytest.mark.parametrize("zipped", [True, False])
def test_weights_saved_by_torch_are_read_without_it(folder, zipped, monkeypatch):
    expected = load(folder).encode(TEXTS)
    save_as_torch(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin", zipped, monkeypatch)
    (folder / "model.safetensors").unlink()
    assert (load(folder).encode(TEXTS) == expected).all()


def test_code_in_the_weights_is_not_run(folder, capsys):
    class Greeting:
        def __reduce__(self):
            return print, ("hello",)

    (folder / "model.safetensors").unlink()
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Greeting()))
    with pytest.raises(ReadError, match=r"builtins\.print is code"):
        load(folder)
    assert not capsys.readouterr().out


@pytest.fixture
def hub(folder, tmp_path):
    """A stand-in for the hub on this machine, which serves the folder as owner/model."""
    state = SimpleNamespace(requests=[], refused=None, is_mirror=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append((self.command, self.path))
            path = folder / self.path.split("/", 5)[-1]
            known = self.path.startswith("/owner/model/")
            data = path.read_bytes() if known and path.is_file() else b""
            if "/tree/" in self.path:
                files = [file.relative_to(folder).as_posix() for file in folder.rglob("*.*")]
                data = json.dumps(
                    [{"type": "file", "path": f, "size": 1, "oid": "a"} for f in files]
                ).encode()
            self.send_response(400 if path.name == state.refused else 200 if data else 404)
            if not data and not state.is_mirror:
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    def start(download, name="owner/model", callback="shares.append"):
        """In a process of its own, as the hub's client reads its settings once."""
        code = f"""
from wenmai import WenmaiError
from wenmai.vectors.embeddings import load_sentence_model, model_files
model_files._BYTES_WORTH_A_BAR, shares = 500_000, []
try:
    model = load_sentence_model({name!r}, download={download}, on_progress={callback})
    print(model.identity.digest, *shares[-1:])
except WenmaiError as error:
    print(error.code)
except ZeroDivisionError:
    print("stopped")"""
        return subprocess.Popen([sys.executable, "-c", code], env=env, stdout=subprocess.PIPE, text=True)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        env = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and "proxy" not in k.lower()}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hub")}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.start, state.load = start, lambda *args: start(*args).communicate()[0].split()
        yield state
        server.shutdown()


def test_a_model_is_downloaded_once_and_only_when_asked(hub, folder, tmp_path):
    assert (hub.load(False), hub.requests) == (["vectors.model_not_downloaded"], [])
    results = [process.communicate()[0].split() for process in [hub.start(True), hub.start(True)]]
    digest = load(folder).identity.digest
    assert sorted(results) == [[digest], [digest, "1.0"]]
    assert sum(verb == "GET" and path.endswith("safetensors") for verb, path in hub.requests) == 1
    hub.requests.clear()
    shutil.rmtree(tmp_path / "cache")
    assert (hub.load(True), hub.requests) == ([digest], [])


def test_half_a_download_is_not_a_model(hub, folder):
    hub.refused = "sentence_bert_config.json"
    assert hub.load(True) == ["vectors.download_failed"]
    assert hub.load(False) == ["vectors.model_not_downloaded"]
    hub.refused = None
    assert hub.load(True, "owner/model", "lambda share: share / 0") == ["stopped"]
    assert hub.load(True)[0] == load(folder).identity.digest


def test_a_mirror_need_not_say_which_files_a_model_does_without(hub, folder, tmp_path):
    hub.is_mirror = True
    digest = load(folder).identity.digest
    assert hub.load(True)[0] == digest
    shutil.rmtree(tmp_path / "cache")
    assert hub.load(False) == [digest]


def test_an_unknown_name_is_reported(hub):
    assert hub.load(True, "owner/other") == ["vectors.model_not_on_hub"]


def test_a_short_name_is_sentence_transformers_own():
    with pytest.raises(WenmaiError, match="sentence-transformers/all-unheard-of-v9 is not on this machine"):
        load_sentence_model("all-unheard-of-v9", download=False)


@pytest.mark.skipif(not os.environ.get("WENMAI_REAL_MODEL"), reason="set WENMAI_REAL_MODEL=1 to download it")
def test_the_default_model_gives_the_cosines_of_sentence_transformers(tmp_path):
    code = """
from wenmai.vectors.embeddings import load_sentence_model
shares = []
model = load_sentence_model(download=True, on_progress=shares.append)
rows = model.encode(["Owls hunt at night.", "猫头鹰在夜间捕猎。", "The bridge is old."])
print(len(shares) > 10, *rows[1:] @ rows[0])"""
    # Caches of its own, as other tests need this model to be missing.
    caches = {name: str(tmp_path / name) for name in ("WENMAI_CACHE", "HF_HUB_CACHE")}
    env = os.environ | caches | {"HF_HUB_OFFLINE": "0"}
    progressed, *cosines = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split()
    assert (progressed, list(map(float, cosines))) == ("True", pytest.approx([0.83, 0.123], abs=0.02))
