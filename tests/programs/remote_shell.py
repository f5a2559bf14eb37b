#!/usr/bin/python3
"""Stands in for ssh between the test cluster's nodes, through a socket in the home folder.

`remote-shell` alone serves on a node; `remote-shell [-OPTION...] NODE COMMAND...` calls it.
"""
import itertools
import os
import socket
import subprocess
import sys


def address(node: str) -> str:
    return os.path.expanduser(f"~/work/shell-{node}")


def serve(link: socket.socket) -> None:
    link.bind(address(socket.gethostname()))
    link.listen()
    while True:
        with link.accept()[0] as caller:
            command = caller.recv(1 << 16)
            subprocess.Popen(command, shell=True, stdout=caller.fileno(), stderr=caller.fileno())


def call(link: socket.socket, node: str, *command: str) -> None:
    link.connect(address(node))
    link.sendall(" ".join(command).encode())
    print(link.makefile().read(), end="")


words = list(itertools.dropwhile(lambda word: word.startswith("-"), sys.argv[1:]))
if words:
    call(socket.socket(socket.AF_UNIX), *words)
else:
    serve(socket.socket(socket.AF_UNIX))
