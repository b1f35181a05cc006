"""A resolver and a dialer under the guard. A "public" address here is only a recorded value."""

from ipaddress import ip_address

from tests.rig import tripwire
from web_tools import Network

PUBLIC = "93.184.216.34"


class ScriptedNetwork(Network):
    """Resolves only the names it is given, and always connects to the test's own server.

    A name maps to its addresses, or to a function that returns them.
    """

    def __init__(self, server, names=None):
        self.port = server.port
        self.ports = {}  # another of the test's servers, by the port asked for
        self.names = {"a.test": [PUBLIC], "b.test": [PUBLIC]} | (names or {})
        self.lookups = []
        self.dials = []
        self.dead = set()

    async def resolve(self, host):
        self.lookups.append(host)
        if (answers := self.names.get(host.rstrip("."))) is None:
            raise OSError(f"no such name: {host}")
        return answers() if callable(answers) else answers

    async def dial(self, address, port):
        self.dials.append((address, port))
        if address in self.dead:
            raise ConnectionRefusedError
        own_server = ip_address(address).is_loopback and port in tripwire.open_ports
        return await super().dial(
            "127.0.0.1", port if own_server else self.ports.get(port, self.port)
        )
