"""A real Slurm cluster of one node, wholly in a temporary folder and on the loopback address."""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

ADDRESS = "127.0.0.1"
MAX_ARRAY_SIZE = 5

# The daemons listen at the address of the host's name, so nss_wrapper tells them that it is
# localhost. The node claims more processors than it may have, so that tests can share it.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MaxArraySize={max_array_size}
MessageTimeout=30
KillWait=1
ReturnToService=2
NodeName=localhost NodeAddr={address} CPUs=32
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=hidden Nodes=localhost Hidden=YES State=UP
PartitionName=closed Nodes=localhost State=DOWN
"""


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


def tool(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert path, f"{name} is missing; run scripts/setup test"
    return path


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((ADDRESS, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.ports = free_ports(2)
        self.daemons = []
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_"))}
        self.env["SLURM_CONF"] = str(folder / "slurm.conf")

    def run(self, *command):
        done = subprocess.run(command, env=self.env, stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def launch(self, name, *arguments):
        """The daemon is stopped even if the tests are killed."""
        env = {**self.env, "LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost",
               "NSS_WRAPPER_HOSTS": str(self.folder / "hosts")}
        with open(self.folder / f"{name}.log", "w") as log:
            self.daemons.append(subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", tool(name), *arguments], env=env,
                cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True))

    def await_daemons(self, condition):
        wait_for(lambda: any(each.poll() is not None for each in self.daemons) or condition())
        logs = "".join(log.read_text() for log in self.folder.glob("*.log"))
        assert all(each.poll() is None for each in self.daemons), logs

    def listeners(self):
        rows = map(str.split, self.run(tool("ss"), "-Hltnp").splitlines())
        return {row[3] for row in rows
                if any(f"pid={each.pid}," in row[-1] for each in self.daemons)}

    def start(self):
        folder = self.folder
        (folder / "hosts").write_text(f"{ADDRESS} localhost\n")
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            address=ADDRESS, ports=self.ports, folder=folder, max_array_size=MAX_ARRAY_SIZE,
            user=pwd.getpwuid(os.getuid()).pw_name))
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        wrapped = subprocess.run(["hostname"], capture_output=True, text=True, env={
            **self.env, "LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost"})
        assert not wrapped.stderr, "libnss-wrapper is missing; run scripts/setup test"

        self.run(tool("mungekey"), "--create", f"--keyfile={folder}/munge.key")
        self.launch("munged", "--foreground", "--force", f"--origin={ADDRESS}",
                    *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")),
                    f"--socket={folder}/munge.socket")
        self.await_daemons((folder / "munge.pid").exists)
        self.launch("slurmctld", "-D")
        self.await_daemons(self.listeners)
        self.launch("slurmd", "-D", "-N", "localhost")
        self.await_daemons(lambda: "State=IDLE " in self.run("scontrol", "show", "node"))
        assert self.listeners() == {f"{ADDRESS}:{port}" for port in self.ports}

    def empty(self):
        self.run("scancel", f"--user={os.getuid()}")
        wait_for(lambda: not self.run("squeue", "--all", "--noheader"), 30)

    def stop(self):
        for daemon in reversed(self.daemons):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(daemon.pid, signal.SIGKILL)
            daemon.wait()


@contextlib.contextmanager
def private_cluster():
    # Not in pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder, contextlib.ExitStack() as stack:
        cluster = Cluster(Path(folder))
        stack.callback(cluster.stop)
        cluster.start()
        stack.callback(cluster.empty)
        yield cluster
