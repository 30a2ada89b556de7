"""A person at the console. PARAVENT_TEST_SCREENSHOTS names a folder for pictures of what they see."""

import os
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 375, "height": 740}
_DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
_SELECT = """(element, word) => {
    const node = [...element.childNodes].find((each) => each.nodeValue?.includes(word));
    const start = node.nodeValue.indexOf(word);
    getSelection().setBaseAndExtent(node, start, node, start + word.length);
}"""


class User:
    def __init__(self, page):
        self.page = page
        self.banner, self.dialog = page.locator(".banner"), page.locator("dialog").last
        self.alert = page.get_by_role("alert")

    def sign_in(self, key, screen=None):
        self.type("Clé d’accès", key)
        self.page.keyboard.press("Enter")
        if screen:
            expect(self.page.get_by_role("navigation")).to_be_visible()
            self.go(screen)

    def go(self, screen):
        self.page.get_by_role("navigation").get_by_role("link", name=screen).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(screen)

    def button(self, name):
        return self._front().get_by_role("button", name=name, exact=True).first

    def press(self, name):
        self.button(name).click()

    def field(self, label):
        return self._front().get_by_label(re.compile(f"^{re.escape(label)}")).filter(visible=True).first

    def type(self, label, text):
        self.field(label).fill(text)

    def choose(self, subject):
        self.type("Nom, date de naissance", subject["id"])
        self.press("Chercher")
        self.page.get_by_role("button", name=subject["id"]).last.click()

    def open(self, subject):
        self.choose(subject)
        expect(self.banner).to_contain_text(subject["id"])

    def give_reason(self, action, reason="erreur de saisie"):
        self.dialog.get_by_label("Motif").fill(reason)
        self.press(action)
        expect(self.dialog).to_have_count(0)

    def ask(self, question):
        turns = self.page.locator("article")
        before = turns.count()
        self.type("Votre question", question)
        self.page.keyboard.press("Enter")
        return turns.nth(before)

    def answer_to(self, question):
        expect(turn := self.ask(question)).to_have_attribute("aria-busy", "false")
        return turn

    def drop(self, files):
        self.page.locator(".dropzone").evaluate(_DROP, list(files.items()))

    def select(self, place, word):
        place.evaluate(_SELECT, word)

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path().read_bytes().decode()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def look(self, name):
        """Fails on a serious axe-core finding, an unworded code, or a phone that must scroll sideways."""
        assert not re.findall(r"\b[a-z]+_[a-z_]+\b|undefined|\[object", self.page.inner_text("body"))
        for size, suffix in ((PHONE, "-phone"), (DESKTOP, "")):
            self.page.set_viewport_size(size)
            if folder := os.environ.get("PARAVENT_TEST_SCREENSHOTS"):
                self.page.evaluate("document.querySelector('dialog') || scrollTo(0, 0)")
                is_whole = not self.dialog.count() and name not in ("audit", "reference", "chat")
                self.page.screenshot(path=Path(folder, f"{name}{suffix}.png"), full_page=is_whole)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            if size == DESKTOP or name in ("record", "chat", "menu"):
                assert not self._serious_findings()

    def _serious_findings(self):
        found = Axe().run(
            self.page, options={"resultTypes": ["violations"], "iframes": False, "preload": False}
        )
        serious = [each for each in found.response["violations"] if each["impact"] in ("serious", "critical")]
        return [(each["id"], node["html"]) for each in serious for node in each["nodes"]]

    def _front(self):
        # A closed dialog leaves the page a moment later.
        opened = self.page.locator("dialog[open]")
        return opened.last if opened.count() else self.page
