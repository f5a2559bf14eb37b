"""Prints each signal that it gets, until SIGTERM. Given a command, runs that on a terminal of its own."""

import os
import pty
import signal
import sys
import time


def report_signals():
    wanted = {signal.SIGINT, signal.SIGUSR1, signal.SIGWINCH, signal.SIGTERM, signal.SIGRTMIN}
    signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
    print("ready", *(os.isatty(descriptor) for descriptor in range(3)), flush=True)
    while (number := signal.sigwait(wanted)) != signal.SIGTERM:
        print("got", signal.Signals(number).name, flush=True)
    sys.exit(3)


def type_at_shell(command):
    """Starts the command in an interactive shell, and presses Ctrl-C and Ctrl-Z."""
    shell, terminal = pty.fork()
    if not shell:
        os.execvp("bash", ["bash", "--norc", "-i"])
    signal.alarm(30)
    seen = ""

    def press(keys, awaited):
        nonlocal seen
        start = len(seen)
        os.write(terminal, keys.encode())
        while awaited not in seen[start:]:
            seen += os.read(terminal, 4096).decode()
        time.sleep(0.3)

    press(command + "\n", "ready ")
    press("\x03", "got SIGINT")
    press("\x1a", "Stopped")
    press("bg; sleep 0.3; kill %1; wait %1; echo status=$?.\n", "status=3.")
    print(seen)


if len(sys.argv) > 1:
    type_at_shell(" ".join(sys.argv[1:]))
else:
    report_signals()
