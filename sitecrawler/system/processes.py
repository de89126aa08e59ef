"""How the package's processes start and stop."""

import signal
import sys
from pathlib import Path


def python_command(module: str) -> list[str]:
    """The command that calls `module.main()` with this process's import path, which under scrapyd holds the egg.

    Unlike multiprocessing, it never imports the caller's `__main__`.
    """
    path = [str(entry) for entry in sys.path]
    return [sys.executable, "-c", f"import sys; sys.path[:] = {path!a}; from {module} import main; main()"]


def unwind_on_sigterm() -> None:
    """Lets SIGTERM run the clean-up that stops the embedded server, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def extend_path(folder: Path) -> None:
    """Lets the user's modules in `folder` be imported, without shadowing installed ones."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
