"""`--audit` as a teacher runs it."""

import csv
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from orangecontrib.quorum.lessons import find_lesson
from orangecontrib.quorum.runner.marks import FileMarks, exit_status

from .handing_in import file_named, hand_in

TEST = "kNN.Learner > Test"


def command(*arguments, before=""):
    code = f"{before}\nimport sys, orangecontrib.quorum.__main__ as m\nsys.exit(m.main())"
    call = [sys.executable, "-c", code, "--audit", *arguments]
    done = subprocess.run(call, capture_output=True, text=True, encoding="utf-8", check=False)
    assert not done.stderr
    return done.returncode, done.stdout


def verdicts(printed):
    lines = printed.partition("\n\n")[2].splitlines()
    return {Path(line[13:].split("  ")[0]).stem: line[:11].strip() for line in lines}


@pytest.mark.parametrize(
    ("found", "status"),
    [
        (["clear", "unreadable", "leak", "not checked"], 3),
        (["clear", "unreadable", "not checked"], 1),
        (["clear", "not checked"], 4),
        (["clear", "no score"], 4),
        ([], 4),
        (["clear", "clear"], 0),
    ],
)
def test_exit_statuses(found, status):
    assert exit_status(FileMarks(verdict, "") for verdict in found) == status


def test_a_sound_lesson_exits_with_0():
    assert command(find_lesson("leak-c"))[0] == 0


def test_a_teacher_can_mark_from_it(folder):
    guide = {"student": "=1+1", "work": [["Über 90%", "", 2], ["", "", 1], ["@half", "", 0]]}
    hand_in(folder / "a.ows", "Guide; File > OnTrain; kNN.Learner > OnTrain", Guide=guide)
    hand_in(
        folder / "b.ows", f"File > Test; {TEST}; Missing > Test \x9b2; kNN.Learner > Test \x9b2"
    )
    hand_in(folder / "c.ows", f"File > Test; {TEST}", Test=pickle.dumps({}))
    (folder / "d.ows").write_text("no workflow")
    status, printed = command(folder, "--table", folder / "marks.csv")
    assert status == 3 and "\x9b" not in printed
    # The third has no setting of its own, and must not get the first one's.
    assert verdicts(printed) == {"a": "leak", "b": "not checked", "c": "clear", "d": "unreadable"}
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as stream:
        first, *rest = csv.DictReader(stream)
    assert [row["Verdict"] for row in rest] == ["not checked", "clear", "clear", "unreadable"]
    assert (first["Student"], first["Guesses"]) == ("'=1+1", "1: Über 90%\n3: @half")
    assert first["Widgets"] == "OnTrain" and "training rows" in first["Findings"]


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_it_runs_no_script_saves_nothing_and_fetches_nothing(folder):
    trap = MakesAFolder(folder / "sprung")
    for name in ("table.pkl", "noise.tab.metadata"):
        (folder / name).write_bytes(pickle.dumps(trap))
    script = {"scriptText": f"import os; os.mkdir({str(trap.path)!r}); out_data = in_data"}
    save = {"auto_save": True, "stored_path": str(folder), "stored_name": "saved.tab"}
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/noise.tab"
        for name, (text, settings) in {
            "script": ("File > Script > Test", {"Script": script}),
            "setting": ("File > Test", {"kNN": {"n_neighbors": trap}}),
            "table": ("File > Test", {"File": file_named("table.pkl")}),
            "reader": ("File > Test", {"File": file_named("fresh.tab", file_format="os.remove")}),
            "save": ("Fresh > Test; Fresh > Save", {"Save": save}),
            "fetch": ("File > Test", {"File": {"source": 1, "url": url, "recent_urls": [url]}}),
        }.items():
            hand_in(folder / f"{name}.ows", f"{text}; {TEST}", **settings)
        before = set(folder.iterdir())
        status, printed = command(folder)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert status == 4 and set(folder.iterdir()) == before
    assert [name for name, verdict in verdicts(printed).items() if verdict == "clear"] == [
        "reader",
        "save",
    ]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="It takes a named pipe to hang a file.")
def test_a_file_that_hangs_or_crashes_does_not_stop_the_rest(folder):
    os.mkfifo(folder / "a.ows")
    # Python's own parser gives up the process on these, or else reports them.
    hand_in(folder / "b.ows", f"File > Test; {TEST}", Test=b"(" * 10**6 + b"t" * 10**6 + b".")
    hand_in(folder / "c.ows", f"File > Test; {TEST}")
    impatient = "import orangecontrib.quorum.runner.batch as b; b.MOST_SECONDS = 15"
    status, printed = command(folder, before=impatient)
    assert status == 4 and "still running after 15 seconds" in printed
    assert verdicts(printed) == {"a": "not checked", "b": "not checked", "c": "clear"}
