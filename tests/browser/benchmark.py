"""The dashboard's download size, its time to a usable inbox, and that of each step of a review.

    SAYSO_BIN=target/release/sayso PYTHONPATH=tests python tests/browser/benchmark.py [PENDING]

Each load uses a new browser profile, so nothing is cached. The inbox counts as usable once its
first rows have been painted. A step lasts from the click until its result has been painted.
"""

import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.interfaces import SIZES, arguments
from browser.dashboard import Dashboard
from harness import Agent, Json, Person, Server

LOADS = 9
NOTE_USABLE = """window.usable = new Promise(done => new MutationObserver(() => {
    if (document.querySelector(".rows li"))
        requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, {childList: true, subtree: true}))"""
DOWNLOADED = """performance.getEntries()
    .filter(it => it.entryType == "navigation" || it.name.includes("/assets/"))
    .reduce((sum, it) => sum + it.encodedBodySize, 0)"""
CLICK_UNTIL = """(control, text) => new Promise(done => {
    const began = performance.now();
    const observer = new MutationObserver(() => {
        if (!document.querySelector("article")?.textContent.includes(text)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    });
    observer.observe(document, {childList: true, subtree: true, characterData: true});
    control.click();
})"""


def load(browser: Browser, person: Person) -> tuple[float, int]:
    ui = Dashboard(browser, person)
    ui.page.add_init_script(NOTE_USABLE)
    ui.page.goto(f"{person.url}/p/{person.project}/approvals", wait_until="commit")
    measured = ui.page.evaluate("window.usable"), ui.page.evaluate(DOWNLOADED)
    ui.page.context.close()
    return measured


def review(ui: Dashboard, agent: Agent, params: Json) -> dict[str, float]:
    call = agent.submit(params={**params, "amount": 80}, timeout=60)
    row = ui.open().page.locator(f".rows a[href*='{call['id']}']")
    times = {"open": row.evaluate(CLICK_UNTIL, "Requested")}
    times["open the editor"] = ui.button("Edit").evaluate(CLICK_UNTIL, "Save edit")
    editor = ui.field("Arguments as JSON")
    editor.evaluate("""it => {
        it.value = it.value.replace('"amount": 80', '"amount": 40');
        it.dispatchEvent(new Event("input", {bubbles: true}));
    }""")
    times["save an edit"] = ui.button("Save edit").evaluate(CLICK_UNTIL, "This is revision 2")
    times["approve"] = ui.button("Approve").evaluate(CLICK_UNTIL, "Approved by")
    return times


def main(pending: int) -> None:
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        server = Server(Path(directory))
        server.init()
        server.start()
        try:
            agent, person = server.project.agent(), server.project.member()
            with ThreadPoolExecutor(4) as threads:
                sum(threads.map(lambda n: bool(agent.submit(params={"n": n})), range(pending)))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            times, sizes = zip(*(load(browser, person) for _ in range(LOADS)), strict=True)
            # The first agent may be at its limit of pending calls.
            ui, agent = Dashboard(browser, person), server.project.agent(name="another")
            for label, size in SIZES.items():
                rounds = [review(ui, agent, arguments(size)) for _ in range(LOADS)]
                for step in rounds[0]:
                    median = statistics.median(it[step] for it in rounds)
                    print(f"{step} with {label} of arguments: median {median:.0f} ms")
        finally:
            server.kill()
    print(f"download: {max(sizes) / 1000:.0f} kB")
    print(f"usable with {pending} pending: median {statistics.median(times):.0f} ms", end="")
    print(f", slowest of {LOADS} {max(times):.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
