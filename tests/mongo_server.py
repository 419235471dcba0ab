"""A real mongod of one's own, on a free loopback port."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mongod:
    def __init__(self, folder):
        self.folder, self.options, self.port = folder, [], free_port()
        self.uri = f"mongodb://127.0.0.1:{self.port}"

    def start(self):
        program = shutil.which("mongod")
        assert program, "mongod is not on PATH. scripts/prepare installs it."
        log = self.folder / "mongod.log"
        place = ["--dbpath", self.folder, "--logpath", log, "--logappend", "--nounixsocket"]
        address = ["--bind_ip", "127.0.0.1", "--port", str(self.port)]
        frugal = ["--wiredTigerCacheSizeGB", "0.25"]
        frugal += ["--setParameter", "diagnosticDataCollectionEnabled=false"]
        self.process = subprocess.Popen([program, *place, *address, *frugal, *self.options])
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        self.stop()
        raise AssertionError(f"mongod did not start:\n{log.read_text()[-2000:]}")

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def mongod(folder):
    server = Mongod(folder)
    server.start()
    try:
        yield server
    finally:
        server.stop()
