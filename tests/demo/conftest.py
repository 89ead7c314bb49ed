import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from hsan.demo.service import Service

STAND_IN = Path(__file__).with_name("stand_in.py")


@pytest.fixture
def model():
    return runpy.run_path(str(STAND_IN))["StandIn"]()


@pytest.fixture
def service(model):
    return Service("default", model, lambda: model)


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Start a command that serves, on any free port. `program` is the stand-in's `hsan`, unless given."""

    @contextmanager
    def started(*arguments, program=(STAND_IN,)):
        scratch = tmp_path_factory.mktemp("server")
        command = [sys.executable, *map(str, (*program, *arguments)), "--port", "0"]
        with (scratch.parent / f"{scratch.name}.log").open("w+") as log:
            process = subprocess.Popen(command, stderr=log, env=os.environ | {"TMPDIR": str(scratch)})
            read_log = Path(log.name).read_text
            try:
                while not (found := re.search(r"serving on (\S+)/ ", read_log())):
                    assert process.poll() is None, read_log()
                    time.sleep(0.05)
                yield SimpleNamespace(url=found[1], process=process, log=read_log, scratch=scratch)
            finally:
                process.kill()
                process.wait()

    return started


@pytest.fixture(scope="session")
def demo(start):
    with start("demo") as server:
        yield server


@pytest.fixture(scope="module")  # while Playwright is open, no other event loop can run
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH: apt-get install chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture(scope="module")
def visit(browser):
    """Open a page. On leaving, it must have asked nothing of other hosts, and run nothing of a user's."""

    @contextmanager
    def visiting(url, home=None):
        page, faults = browser.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda sent: sent.url.startswith((home or url, "data:", "blob:")) or faults.append(sent.url),
        )
        page.goto(url)
        yield page
        assert faults == []
        assert page.evaluate("window.ran") is None
        assert page.locator(".hsan :is(img, iframe, strong, main script)").count() == 0
        page.close()

    return visiting
