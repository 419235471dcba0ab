"""Running a command with no network but loopback, and telling what it tried to reach."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

_PROXIES = ("http_proxy", "https_proxy", "all_proxy")


def unshared(kind):
    """What runs a command in a new namespace, inside a user namespace so that anyone can."""
    import pytest

    prefix = ["unshare", "--user", "--map-root-user", f"--{kind}"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("needs Linux with user namespaces")
    return prefix


def isolated(command, environment):
    """Returns `status`, `stdout`, `stderr`, the `requests` at a proxy and all other `attempts`."""
    ran = subprocess.run(
        [*unshared("net"), sys.executable, __file__, *command],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def _attempts():
    """The kernel's counts for this namespace, which native code cannot get round."""
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        names[0] + name: value
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    if (six := Path("/proc/net/snmp6")).exists():
        counts |= dict(line.split() for line in six.read_text().splitlines())
    sent = ("Ip:OutNoRoutes", "Ip6OutNoRoutes", "Tcp:ActiveOpens", "Udp:OutDatagrams")
    return sum(int(counts.get(name, 0)) for name in (*sent, "Udp6OutDatagrams"))


def _requests(proxy):
    proxy.setblocking(False)
    while True:
        try:
            connection, _ = proxy.accept()
        except BlockingIOError:
            return
        with connection:
            yield connection.recv(200).decode(errors="replace").partition("\r\n")[0]


def _run(command):
    ip = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    assert ip, "Install iproute2."
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        environment |= dict.fromkeys((*_PROXIES, *map(str.upper, _PROXIES)), address)
        ran = subprocess.run(command, env=environment, capture_output=True, text=True)
        seen = {"requests": list(_requests(proxy)), "attempts": _attempts()}
    return {"status": ran.returncode, "stdout": ran.stdout, "stderr": ran.stderr} | seen


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1:])))
