"""The installed browser that WENMAI_BROWSER names, started so that it asks nothing of the network."""

import os
import shutil

import pytest

NAME = os.environ.get("WENMAI_BROWSER", "chromium")
PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


def needs_chromium(action):
    """Ends the test here in Firefox, once what went before has passed."""
    if NAME != "chromium":
        pytest.skip(f"Playwright can {action} only in Chromium")


def launch(playwright):
    if NAME not in PROGRAMS:
        pytest.fail(f"WENMAI_BROWSER is {NAME!r}; choose from {', '.join(PROGRAMS)}")
    path = next(filter(None, map(shutil.which, PROGRAMS[NAME])), None)
    if path is None:
        if os.environ.get("WENMAI_REQUIRE_BROWSER"):
            pytest.fail(f"{NAME} is not on PATH")
        pytest.skip(f"the browser tests were skipped, as {NAME} is not on PATH")
    if NAME == "chromium":
        return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
    # This channel drives a stock Firefox, over WebDriver BiDi, in place of Playwright's patched build.
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_PREFERENCES
    )
