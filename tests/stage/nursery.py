"""A process that has done the product's imports, and forks for each command. `warm.py` starts it and talks to it.

For each command it is sent two files: one for the output, and a socket. From the socket it reads the command as a line
of JSON. It answers with the command's process id, and later with its exit code.
"""

import gc
import json
import os
import runpy
import signal
import socket
import sys
from importlib import import_module

from sitecrawler.parser_pool.forking import fork_workers
from sitecrawler.updating.warming import warm_up

MODULES = ("scrapy.cmdline", "sitecrawler.cli", "sitecrawler.runner", "sitecrawler.destinations.openai.destination")


def serve(requests: socket.socket) -> dict:
    """Returns only in a command's own process, with that command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended children leave no zombies
    while files := socket.recv_fds(requests, 1, 2)[1]:
        if not os.fork():
            requests.close()
            return fork_and_report(*files)
        for file in files:
            os.close(file)
    os._exit(0)


def fork_and_report(output: int, talk: int) -> dict:
    """Returns only in the child. The parent waits for it, since nobody else can learn its exit code."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=talk) as caller, caller.makefile() as lines:
        command = json.loads(lines.readline())
        if child := os.fork():
            _, status = os.waitpid(child, 0)
            caller.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
            os._exit(0)
        os.setsid()
        caller.sendall(b"%d\n" % os.getpid())
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    return command


def run(module: str, words: list[str], env: dict[str, str], folder: str) -> None:
    """As `python -m MODULE WORDS…` would."""
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    sys.path[:1] = [folder, *filter(None, env.get("PYTHONPATH", "").split(os.pathsep))]
    sys.argv[1:] = words
    if words[:1] == ["crawl"]:
        fork_workers(2)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for name in MODULES:
        import_module(name)
    warm_up([])
    assert "sitecrawler.settings" not in sys.modules, "it reads the environment, so each command must import it"
    gc.freeze()
    run(**serve(socket.socket(fileno=int(sys.argv[1]))))
