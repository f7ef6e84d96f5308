"""Commands to systemd, and a service's messages to it."""

import os
import socket

from . import process


def systemctl(*arguments: str) -> str:
    return process.output(["systemctl", *arguments], timeout=600)


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), address.replace("@", "\0", 1) if address[0] == "@" else address)
