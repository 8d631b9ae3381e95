"""The app as a process of its own, and a browser that uses it as a person would."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.support.ui import Select, WebDriverWait

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")
# The command of an installed wheel, to try in place of the checkout.
INSTALLED = os.environ.get("REPORTGEN_TEST_COMMAND")


@contextmanager
def running(home, *arguments):
    """Gives the process, whose `address` is the one that it printed."""
    line = [INSTALLED] if INSTALLED else [sys.executable, "-m", "reportgen"]
    line += ["app", "--no-browser", *map(str, arguments)]
    line += [] if "--port" in arguments else ["--port", "0"]
    environment = os.environ | {"REPORTGEN_HOME": str(home)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            process.address = process.stdout.readline().strip()
            yield process
        finally:
            process.terminate()


class Page(webdriver.Chrome):
    patience = 90  # seconds

    def __init__(self, downloads, width=1400, height=900):
        settings = webdriver.ChromeOptions()
        settings.binary_location = BROWSER
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
        flags += "disable-component-update disable-sync"
        flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        for flag in flags.split():
            settings.add_argument(f"--{flag}")
        settings.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        settings.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(settings, webdriver.ChromeService(DRIVER))
        self.downloads = Path(downloads)
        self.resize(width, height)

    def resize(self, width, height=900, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def until(self, test):
        waiting = WebDriverWait(self, self.patience, 0.03, [StaleElementReferenceException])
        return waiting.until(lambda _: test())

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def settle(self):
        self.one("body[data-ready]")

    def button(self, words):
        scope = "(document.querySelector('dialog[open]') ?? document)"
        script = f"""return [...{scope}.querySelectorAll('button, summary, a')].find(
            b => b.checkVisibility() && [b, b.querySelector('b')].some(
                e => e && (e.ariaLabel ?? e.textContent.trim()) === arguments[0]))"""
        return self.until(lambda: self.execute_script(script, words))

    def press(self, *buttons):
        """Each by its words, or by its #id."""
        for words in buttons:
            button = self.one(words) if words.startswith("#") else self.button(words)
            opens = button.get_attribute("data-dialog")
            button.click()
            self.one("dialog[open]") if opens else self.settle()

    def choose(self, selector, words):
        Select(self.one(selector)).select_by_visible_text(words)
        self.settle()

    def upload(self, *paths, option="data"):
        self.one(f"[data-upload={option}]").send_keys("\n".join(map(str, paths)))
        self.settle()

    def drop(self, path):
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            event = {"type": kind, "x": 200, "y": 130, "data": data}
            self.execute_cdp_cmd("Input.dispatchDragEvent", event)

    def inside(self, script):
        """Run a script on the report's document, `d`."""
        return self.execute_script(f"const d = frames[0].document; {script}")

    @property
    def report(self):
        return self.inside("return d.body.textContent.replaceAll('\\xa0', ' ')")

    def download(self, kind):
        self.press(f"#get-{kind}")
        return self.until(lambda: next(self.downloads.glob(f"*.{kind}"), None))
