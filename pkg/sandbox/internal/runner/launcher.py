"""Loads one Python action and runs it on request, with the conventions of
OpenWhisk's own runtime. process.go describes the protocol."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import queue
import shutil
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import BinaryIO, Callable

Action = Callable[[object], object]

HOME: Path = Path(__file__).resolve().parent
CODE: Path = HOME / "action"
MARKER: str = sys.argv.pop()


def read_requests(source: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """Runs in a thread, to notice the end of the sandbox even while an action spins."""
    for line in source:
        requests.put(line)
    shutil.rmtree(HOME, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def take_stdin() -> BinaryIO:
    """Keeps requests from the action and from the programs that it starts."""
    source = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return source


def send(completed: bool, answer: str) -> None:
    (HOME / "answer.json").write_bytes(answer.encode(errors="replace"))
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        with contextlib.suppress(AttributeError, ValueError):  # replaced or closed by the action
            stream.flush()
        os.write(descriptor, f"{MARKER} {'completed' if completed else 'failed'}\n".encode())


def error_of(message: str) -> str:
    return json.dumps({"error": message}, ensure_ascii=False)


def load(main: str) -> Action:
    source = CODE / "__main__.py"
    spec = importlib.util.spec_from_file_location("main__", source)
    if spec is None or spec.loader is None or not source.exists():
        raise FileNotFoundError("Zip file does not include __main__.py")
    sys.path[:1] = [str(CODE), *map(str, CODE.glob("virtualenv/lib/python*/site-packages"))]
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    action: Action = getattr(module, main)
    return action


def run(action: Action, args: object) -> tuple[bool, str]:
    """An exception is the action's own error, unlike in Node.js."""
    try:
        result = action(args)
    except Exception as error:
        traceback.print_exc()
        return True, error_of(str(error))
    if not isinstance(result, (dict, list, tuple)):
        return False, error_of("The action did not return a dictionary or array.")
    return True, json.dumps(result, ensure_ascii=False)


def serve() -> None:
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_requests, args=(take_stdin(), requests), daemon=True).start()
    send(True, "{}")
    action: Action | None = None
    while True:
        request = json.loads(requests.get())
        os.environ.update(request["env"])
        if action is not None:
            send(*run(action, request.get("args")))
            continue
        try:
            action = load(request.get("main", ""))
            send(True, "{}")
        except Exception as error:
            traceback.print_exc()
            send(False, error_of(f"Initialization has failed due to: {type(error).__name__}: {error}"))


if __name__ == "__main__":
    try:
        serve()
    except BaseException:  # an orderly exit would wait for the thread that holds stdin
        traceback.print_exc()
    os._exit(1)
