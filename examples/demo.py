"""Serves demo-site/ on loopback, crawls it and searches it. Arguments go on to `sitecrawler crawl`."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Fixed, so that a second run meets the same site and finds it unchanged.
PORT = int(os.environ.get("DEMO_PORT", "8642"))
QUESTION = "who mends a flat tyre?"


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
    program, url = [sys.executable, "-m", "sitecrawler"], f"http://127.0.0.1:{PORT}/"
    if failure := subprocess.call([*program, "crawl", url, *sys.argv[1:]], env=environment):
        return failure
    print(f'\n$ sitecrawler search "{QUESTION}"', flush=True)
    return subprocess.call([*program, "search", QUESTION, "--site", url, "--local", "--limit", "1"], env=environment)


if __name__ == "__main__":
    sys.exit(main())
