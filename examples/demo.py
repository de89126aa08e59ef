"""Serves the small site in demo-site/ on loopback, and crawls it. Arguments go on to `sitecrawler crawl`."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Fixed, so that a second run meets the same site and finds it unchanged.
PORT = int(os.environ.get("DEMO_PORT", "8642"))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> int:
    try:
        server = ThreadingHTTPServer(
            ("127.0.0.1", PORT), partial(QuietHandler, directory=Path(__file__).parent / "demo-site")
        )
    except OSError as error:
        sys.exit(f"Cannot serve the demo on port {PORT}: {error.strerror}. Set DEMO_PORT to a free one.")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # The demo stays out of the store that the environment names for real sites.
    environment = {**os.environ, "no_proxy": "127.0.0.1", "SITECRAWLER_VECTOR_STORE": ""}
    command = [sys.executable, "-m", "sitecrawler", "crawl", f"http://127.0.0.1:{PORT}/", *sys.argv[1:]]
    return subprocess.call(command, env=environment)


if __name__ == "__main__":
    sys.exit(main())
