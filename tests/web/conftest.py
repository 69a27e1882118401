import json
import shutil
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright
from support import COMMAND

expect.set_options(timeout=30_000)


class Server(NamedTuple):
    url: str
    folder: object
    process: subprocess.Popen


@pytest.fixture(scope="session")
def launched():
    @contextmanager
    def launch(*arguments, folder=None, port=0):
        command = [*COMMAND, *map(str, arguments), "--json", "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                yield Server(json.loads(process.stdout.readline())["url"], folder, process)
            finally:
                process.kill()

    return launch


@pytest.fixture(scope="session")
def serving(launched):
    return lambda folder, *options, port=0: launched("serve", "--data", folder, *options, folder=folder, port=port)


@pytest.fixture(scope="session")
def server(serving, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("ink")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1200, "height": 800}, has_touch=True) as context:
        page, errors, hosts = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error) if "does not answer" not in str(error) else None)
        page.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(":")[0]))
        yield page
        assert not errors and hosts == {"127.0.0.1"}
