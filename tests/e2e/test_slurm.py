"""`cputwin sweep --slurm` against a real Slurm. Faults that it will not show on demand come from
scripts that wrap its commands."""

import contextlib
import csv
import fcntl
import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from cluster import MAX_ARRAY_SIZE, private_cluster, tool, wait_for
from conftest import CPUTWIN

AWKWARD = """it's "a b" $(touch hit) `touch hit`; 100%j \\n é"""


@dataclass
class Outcome:
    status: int
    stderr: str
    rows: list

    def submitted(self):
        return [int(count) for count in re.findall(r"submitted (\d+) task", self.stderr)]


class Lab:
    """A folder in which sweeps run a program that stops halfway while the gate is shut."""

    def __init__(self, cluster, folder, program):
        self.cluster, self.folder, self.program = cluster, folder, program
        self.gate = folder / "gate"
        self.gate.touch()
        self.tools = folder / "tools"
        self.tools.mkdir()
        self.env = {**cluster.env, "PATH": f"{self.tools}:{cluster.env['PATH']}"}
        self.sweeps = []

    def points(self, count, least=8):
        sizes = ",".join(str(least + 4 * i) for i in range(count))
        return ["-m", "cortex-a72", "--vary", f"core.rob={sizes}", "--execute", "--",
                self.program, "gate"]

    def start(self, *arguments, cache="cache"):
        self.sweeps.append(subprocess.Popen(
            [CPUTWIN, "sweep", "--csv", "-", "--cache", cache, *arguments], cwd=self.folder,
            env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True))
        return self.sweeps[-1]

    def finish(self, sweep):
        stdout, stderr = sweep.communicate(timeout=120)
        return Outcome(sweep.returncode, stderr, list(csv.DictReader(stdout.splitlines())))

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def assert_equals_local(self, outcome, arguments, status=0):
        local = self.run(*arguments, cache="local")
        assert (outcome.status, local.status) == (status, status), outcome.stderr + local.stderr
        assert outcome.rows == local.rows
        assert len({row["cycles"] for row in outcome.rows}) > 1

    def wrap(self, name, body):
        """In the script, `real` is Slurm's command, and $n counts the calls from 1."""
        script = self.tools / name
        script.write_text(f'#!/bin/sh\nreal() {{ {tool(name)} "$@"; }}\n'
                          f'echo >>"$0.calls"\nn=$(wc -l <"$0.calls")\n{body}\n')
        script.chmod(0o755)

    @contextlib.contextmanager
    def shut_gate(self):
        with open(self.gate) as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            yield

    def await_halfway(self, count):
        """Returns each waiting program's process and its task, as Slurm names it."""
        def waiting():
            found = re.findall(rf"-> FLOCK +\w+ +READ +(\d+) \w+:\w+:{self.gate.stat().st_ino} ",
                               Path("/proc/locks").read_text())
            return len(set(found)) == count and set(map(int, found))
        return [(pid, task_of(pid)) for pid in wait_for(waiting)]

    def queue(self, field="%i", states="PENDING,RUNNING"):
        return self.cluster.run("squeue", "--all", "--array", "--noheader", f"--states={states}",
                                f"--format={field}").splitlines()


def task_of(pid):
    """The program does not see Slurm's variables, but one of its ancestors does."""
    environment = Path(f"/proc/{pid}/environ").read_bytes()
    found = dict(re.findall(rb"SLURM_ARRAY_(JOB|TASK)_ID=(\d+)", environment))
    if found:
        return f"{int(found[b'JOB'])}_{int(found[b'TASK'])}"
    return task_of(re.search(r"PPid:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


@pytest.fixture(scope="module")
def cluster():
    with private_cluster() as started:
        yield started


@pytest.fixture
def lab(cluster, tmp_path, build):
    made = Lab(cluster, tmp_path, build("gated.c", "aarch64", "-static"))
    # A program's first execution is local, to find its files. After it, every point is a task.
    assert made.run(*made.points(1, least=128)).status == 0
    yield made
    for sweep in made.sweeps:
        sweep.kill()
        sweep.wait()
    cluster.empty()


def test_a_wide_study_with_awkward_names_gives_the_local_rows(lab):
    lab.folder /= AWKWARD
    lab.folder.mkdir()
    (lab.folder / AWKWARD).touch()
    (lab.folder / "study.yaml").write_text(json.dumps({
        "name": AWKWARD, "machines": ["cortex-a72"],
        "vary": {"core.rob": [8, 12, 0, 16, 20, 24, 28, 32]},
        "workloads": [{"name": AWKWARD, "command": [lab.program, AWKWARD]}]}))
    lab.env["SQUEUE_PARTITION"] = "closed"
    arguments = ["--slurm", "--sbatch=-p", "--sbatch=hidden", f"--sbatch=--comment={AWKWARD}"]
    outcome = lab.run(*arguments, "study.yaml")
    lab.assert_equals_local(outcome, ["study.yaml"], status=1)
    assert [row["core.rob"] for row in outcome.rows if row["error"]] == ["0"]
    assert sum(outcome.submitted()) == 7 and max(outcome.submitted()) <= MAX_ARRAY_SIZE
    assert lab.queue("%P|%j|%k", "all").count(f"hidden|{AWKWARD}|{AWKWARD}") == 7
    assert not list(lab.folder.parent.rglob("hit"))
    assert not list(lab.folder.rglob("*.log"))

    again = lab.run(*arguments, "study.yaml")
    assert (again.submitted(), again.rows) == ([], outcome.rows)


def test_tasks_killed_midway_are_retried(lab):
    with lab.shut_gate():
        sweep = lab.start("--slurm", *lab.points(4))
        (program, _), (_, killed), (_, cancelled), _ = lab.await_halfway(4)
        os.kill(program, signal.SIGKILL)
        lab.cluster.run("scancel", "--signal=KILL", "--batch", killed)
        lab.cluster.run("scancel", cancelled)
        wait_for(lambda: not {killed, cancelled} & set(lab.queue(states="RUNNING,COMPLETING")))
    outcome = lab.finish(sweep)
    lab.assert_equals_local(outcome, lab.points(4))
    assert outcome.submitted()[0] == 4 and sum(outcome.submitted()) == 4 + 3


def test_a_task_that_is_always_lost_fails_alone(lab):
    lab.wrap("sbatch", """for script; do :; done
        sed -i '/^exec >/a [ $task != 1 ] || { echo no such library; exit 127; }' "$script"
        real "$@" """)
    outcome = lab.run("--slurm", "--retries=1", *lab.points(2))
    assert (outcome.status, outcome.submitted()) == (1, [2, 1])
    good, lost = outcome.rows
    assert good["cycles"] and not good["error"] and not lost["cycles"]
    log = re.search(r"ended as FAILED without a result; (.*) ends: no such library", lost["error"])
    assert Path(log[1]).exists()


def test_a_killed_sweep_is_taken_over_with_its_new_options(lab):
    def start_and_kill(is_ready, *options):
        sweep = lab.start("--slurm", *options, *lab.points(3))
        assert any(is_ready in line for line in sweep.stderr)
        sweep.kill()
        sweep.wait()

    with lab.shut_gate():
        start_and_kill("is waiting: PartitionDown", "--sbatch=--partition=closed")
        start_and_kill("submitted 3 tasks", "--sbatch=--array=%2")
        lab.await_halfway(2)
        assert sorted(lab.queue("%P %T")) == ["main PENDING", "main RUNNING", "main RUNNING"]
        sweep = lab.start("--slurm", "--sbatch=--array=%2", *lab.points(3))
        assert "taking over" in sweep.stderr.readline()
    outcome = lab.finish(sweep)
    lab.assert_equals_local(outcome, lab.points(3))
    assert outcome.submitted() == []


@pytest.mark.parametrize("number, left", [(signal.SIGINT, 0), (signal.SIGHUP, 2)])
def test_an_interrupt_cancels_its_own_jobs_and_a_hang_up_none(lab, number, left):
    lab.cluster.run("sbatch", "--partition=closed", "--array=0", "--job-name=other", "--wrap=true")
    sweep = lab.start("--slurm", "--sbatch=--partition=closed", *lab.points(2))
    assert "submitted" in sweep.stderr.readline()
    sweep.send_signal(number)
    assert lab.finish(sweep).status == 128 + number
    names = lab.queue("%j")
    assert "other" in names and len(names) == 1 + left


def test_an_outage_and_slow_files_submit_nothing_twice(lab):
    lab.wrap("sbatch", """real "$@" >"$0.answer"
        echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1""")
    lab.wrap("squeue", """case $n in
        3) echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2; exit 1 ;;
        [124]) real "$@" ;;
        *) real "$@" | sed -E 's/PENDING|RUNNING/COMPLETED/' ;;
        esac""")
    with lab.shut_gate():
        sweep = lab.start("--slurm", "--retries=0", *lab.points(2))
        calls = lab.tools / "squeue.calls"
        wait_for(lambda: calls.exists() and len(calls.read_text()) >= 6)
    outcome = lab.finish(sweep)
    lab.assert_equals_local(outcome, lab.points(2))
    assert (lab.tools / "sbatch.calls").read_text() == "\n"
    assert outcome.stderr.count("trying again") == 1


def test_a_limit_on_submitted_jobs_is_kept(lab):
    lab.wrap("sbatch", f"""case "$*" in *'--array=0 '* | *'--array=0-1 '*)
            [ -n "$({tool("squeue")} -h -t PD,R)" ] || {{ real "$@"; exit; }} ;;
        esac
        echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1""")
    outcome = lab.run("--slurm", *lab.points(4))
    lab.assert_equals_local(outcome, lab.points(4))
    assert sum(outcome.submitted()) == 4


def test_a_task_held_after_a_failed_launch_is_cancelled(lab):
    lab.wrap("squeue", """real "$@" | sed 's/JobHeldUser/launch failed requeued held/'""")
    outcome = lab.run("--slurm", "--retries=0", "--sbatch=--hold", *lab.points(1))
    assert outcome.status == 1 and "was held: launch failed" in outcome.rows[0]["error"]
    assert not lab.queue()


def test_refusals_name_their_cause(lab):
    for option, cause in [("--partition=nowhere", "invalid partition specified: nowhere"),
                          ("--no-such-option", "unrecognized option '--no-such-option'"),
                          ("--array=1-9", "the sweep numbers the tasks"),
                          ("--clusters=a,b", "one cluster"),
                          ("--wait", "leave it out"),
                          ("main", "not an option of sbatch")]:
        outcome = lab.run("--slurm", f"--sbatch={option}", *lab.points(2))
        assert (outcome.status, outcome.stderr.count("\n")) == (2, 1) and cause in outcome.stderr
    assert not lab.queue()
    silence = "slurm_load_jobs error: Unable to contact slurm controller (connect failure)"
    lab.wrap("squeue", f"echo '{silence}' >&2; exit 1")
    outcome = lab.run("--slurm", *lab.points(2))
    assert (outcome.status, outcome.stderr) == (2, f"cputwin: squeue failed: {silence}\n")
    (lab.tools / "qemu-aarch64").symlink_to(tool("qemu-aarch64"))
    lab.env["PATH"] = str(lab.tools)
    outcome = lab.run("--slurm", *lab.points(2))
    assert outcome.status == 2 and "sbatch is not on PATH" in outcome.stderr
