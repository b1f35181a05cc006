"""A real nginx on loopback, in front of a test's server."""

import contextlib
import shutil
import socket
import subprocess

import pytest

from tests.rig import tripwire
from tests.rig.waiting import wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
needs_nginx = pytest.mark.skipif(not NGINX, reason="nginx is not installed")

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server { listen 127.0.0.1:PORT; GATE }
}
"""


class Nginx:
    def __init__(self, folder, gate, upstream):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        tripwire.open_ports.add(self.port)
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        config = CONFIG.replace("GATE", gate).replace("PORT", str(self.port))
        (folder / "nginx.conf").write_text(config.replace("UPSTREAM", upstream.url))

    def start(self):
        self.process = subprocess.Popen([NGINX, "-p", self.folder, "-c", "nginx.conf"])
        wait_until(self._listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
