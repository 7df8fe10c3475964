"""Imports each file named, with stubs for the network, and prints a line of JSON for each."""

import atexit
import http.client
import json
import os
import runpy
import signal
import socket
import sys
import threading
import urllib.request

sent: list[str] = []
errors: list[str] = []


class Connection:
    """Stands for a socket and for an HTTP connection."""

    def __init__(self, address: object) -> None:
        self.address = address

    def sendall(self, data: bytes) -> None:
        sent.append(data.decode())

    def request(self, method: str, path: str, body: str) -> None:
        sent.append(body)


def refuse_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise RuntimeError(f"{event} has no stub")


def run(path: str) -> None:
    signal.alarm(30)
    try:
        runpy.run_path(path, run_name="module")
        atexit._run_exitfuncs()
    except BaseException as error:
        errors.append(repr(error))
    print(json.dumps({"sent": sent, "errors": errors}), flush=True)


def main() -> None:
    sys.addaudithook(refuse_network)
    urllib.request.urlopen = lambda url, data: sent.append(data.decode())
    http.client.HTTPSConnection = socket.create_connection = Connection
    threading.excepthook = sys.unraisablehook = lambda failure: errors.append(repr(failure.exc_value))
    # Loaded once here, the slow modules cost each child nothing.
    for module in ("asyncio", "concurrent.futures.thread", "dataclasses", "multiprocessing.connection", "pkgutil", "zipfile"):
        __import__(module)
    for path in sys.argv[1:]:
        if os.fork() == 0:
            run(path)
            os._exit(0)
        if status := os.wait()[1]:
            print(json.dumps({"errors": [f"ended with wait status {status}"]}), flush=True)


main()
