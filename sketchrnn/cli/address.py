"""The options and the greeting of the commands that open a local page."""

import json
import sys
from argparse import ArgumentParser, Namespace

from sketchrnn.errors import require


def add_address(parser: ArgumentParser, *, port: int) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets anyone on your network in (127.0.0.1)")
    parser.add_argument("--port", type=int, default=port, help=f"0 takes any that is free ({port})")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def check_address(options: Namespace) -> None:
    require(0 <= options.port < 2**16, "--port must be from 0 to 65535.")
    require(options.host, "--host is empty.")


def announce(options: Namespace, url: str, plainly: str, **as_json: str) -> None:
    import threading
    import webbrowser

    print(json.dumps({"url": url, **as_json}) if options.json else f"Open {url}\n{plainly} Ctrl-C stops.", flush=True)
    if sys.stdout.isatty() and not options.no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
