"""The completion scripts, in each shell that is installed: a line is typed, and Tab is pressed."""

import os
import select
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from wenmai.cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminal")

COMPLETED = {
    "summ": "summarize",
    "summarize --meth": "summarize --method",
    "summarize --method lex": "summarize --method lexrank",
    "summarize --method=lex": "summarize --method=lexrank",
    "summarize 湿": "summarize 湿地.txt",
    "summarize a.txt -n 3 my": "summarize a.txt -n 3 my essay.txt",
    "summarize --stopwords stop": "summarize --stopwords stop.txt",
    "summarize --query stop": "summarize --query stop",
    "summarize -o stop": "summarize -o stop.txt",
    "check a.txt --against stop": "check a.txt --against stop.txt",
    "search st": "search store/",
    "search store text --pass": "search store text --passage",
    "checks ren": "checks rename",
    "evaluate search stop": "evaluate search stop.txt",
    "evaluate search --meas": "evaluate search --measure",
    "completion z": "completion zsh",
}
START = {
    "bash": (["--norc", "--noprofile"], "source ../script"),
    "zsh": (["-f"], "autoload compinit; compinit -u -D; unsetopt auto_remove_slash; source ../script"),
}


def typed_into(program, arguments, lines):
    """Each line is typed once the last has run."""
    import pty

    ours, theirs = pty.openpty()
    environment = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "TERM": "vt100", "HOME": os.pardir}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([program, *arguments], env=environment, start_new_session=True, **streams) as shell:
        try:
            for number, line in enumerate(lines):
                os.write(ours, f"{line}\necho done$(({number}))\n".encode())
                shown = b""
                while f"done{number}\r".encode() not in shown:
                    assert select.select([ours], [], [], 60)[0], shown
                    shown += os.read(ours, 4096)
        finally:
            shell.kill()
            os.close(ours), os.close(theirs)


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_tab_completes(name, tmp_path, monkeypatch):
    if not (program := shutil.which(name)):
        pytest.skip(f"{name} is not installed")
    (tmp_path / "script").write_bytes(CliRunner().invoke(main, ["completion", name]).stdout_bytes)
    (tmp_path / "here" / "store").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    for file in ("湿地.txt", "my essay.txt", "stop.txt"):
        (tmp_path / "here" / file).touch()
    if name == "fish":
        completed = [offered_by_fish(program, line) for line in COMPLETED]
    else:
        arguments, start = START[name]
        report = 'wenmai() { echo "$*" >> ../said; }'  # the line as it was completed
        typed_into(program, arguments, [start, report, *(f"wenmai {line}\t" for line in COMPLETED)])
        completed = (tmp_path / "said").read_text(encoding="utf-8").splitlines()
    assert dict(zip(COMPLETED, completed, strict=True)) == COMPLETED


def offered_by_fish(program, line):
    script = "function wenmai; end; source ../script; complete -C $argv[1]"
    environment = os.environ | {"XDG_CONFIG_HOME": os.pardir, "XDG_DATA_HOME": os.pardir}
    command = [program, "--no-config", "-c", script, f"wenmai {line}"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert result.stderr == ""
    *before, word = line.split(" ")
    offers = [offer.partition("\t")[0] for offer in result.stdout.splitlines() if offer.startswith(word)]
    return " ".join([*before, os.path.commonprefix(offers) or word])  # noqa: RUF071 (they are words)
