"""Chromium and Firefox, as the system's packages install them.

Tests run in Chromium. Those marked `in_both_browsers`, because layout or script decides them,
run in Firefox too.

HUSTINGS names the binary, and MARKUP the one that `cargo build --example markup` makes.
"""

import os
import shutil
from collections.abc import Iterator
from typing import Literal

import pytest
from playwright.sync_api import Browser, BrowserContext, Page, Playwright, expect, sync_playwright

expect.set_options(timeout=20_000)

Scheme = Literal["light", "dark"]

# Pages are files, or are served on 127.0.0.1, so Firefox needs no name lookup and no service.
FIREFOX_OFFLINE: dict[str, str | float | bool] = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.documentServerURI": "",
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.webservice.discoverURL": "",
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.sntp.pools": "",
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def program(*names: str) -> str:
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"install {names[0]}"
    return found


def firefox(playwright: Playwright, scheme: Scheme) -> Browser:
    return playwright.firefox.launch(
        # This channel drives an unpatched Firefox, through WebDriver BiDi.
        channel="moz-firefox",
        executable_path=program("firefox-esr", "firefox"),
        firefox_user_prefs={
            **FIREFOX_OFFLINE,
            "ui.systemUsesDarkTheme": int(scheme == "dark"),
            # A process for each tab would take longer to start than most tests take.
            "fission.autostart": False,
            "dom.ipc.processCount": 1,
            "dom.ipc.processPrelaunch.enabled": False,
            "dom.ipc.keepProcessesAlive.web": 1,
            "dom.ipc.keepProcessesAlive.file": 1,
        },
        # Without this, a release build ignores `services.settings.server`.
        env={**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "in_both_browsers: runs in Firefox as well as in Chromium")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "windows" in metafunc.fixturenames:
        in_both = metafunc.definition.get_closest_marker("in_both_browsers")
        names = ["chromium", "firefox"] if in_both else ["chromium"]
        metafunc.parametrize("windows", names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def playwright() -> Iterator[Playwright]:
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture(scope="session")
def windows(request: pytest.FixtureRequest, playwright: Playwright) -> dict[Scheme, BrowserContext]:
    """One browser in each colour scheme. Firefox takes its scheme only as it starts."""

    def window(scheme: Scheme) -> BrowserContext:
        is_firefox = request.param == "firefox"
        browser: Browser = (
            firefox(playwright, scheme) if is_firefox else request.getfixturevalue("chromium")
        )
        return browser.new_context(viewport={"width": 1280, "height": 800}, color_scheme=scheme)

    return {"light": window("light"), "dark": window("dark")}


def new_page(window: BrowserContext) -> Iterator[Page]:
    page = window.new_page()
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def page(windows: dict[Scheme, BrowserContext]) -> Iterator[Page]:
    yield from new_page(windows["light"])


@pytest.fixture
def dark_page(windows: dict[Scheme, BrowserContext]) -> Iterator[Page]:
    yield from new_page(windows["dark"])
