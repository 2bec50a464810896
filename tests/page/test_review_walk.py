"""A seeded random walk of keys, clicks, reloads, outages and a second reviewer, checked against a model of its own.

For a longer one: `PAGEMILL_WALK=5x200 pytest tests/page/test_review_walk.py` is 5 seeds of 200 steps.
"""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random
from typing import NamedTuple

import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

from tests.page.browsing import hold
from tests.page.reviewing import GLANCE_MS, OFFLINE, Screen, another_tab, misprinted, opened, stored, value_of
from tests.servers import until

SEEDS, STEPS = map(int, os.environ.get("PAGEMILL_WALK", "1x18").split("x"))
FIELDS = {"buyer_name": "Buyer name", "po_number": "PO number"}
ON_SCREEN = "document.querySelector('.review-heading a')?.hash.split('/')[1]"
ALL_IS_SENT = "Object.values(localStorage).every(entry => JSON.parse(entry).refusal)"


class Typed(NamedTuple):
    document_id: str
    field: str
    value: str
    is_walkers: bool


class Model:
    """It knows only what people did and saw. A value may go only when its author, or one who sees it, replaces it."""

    def __init__(self):
        self.values = set()
        self.decisions = defaultdict(Counter)  # for the record on screen, one a gesture, however many presses it has

    def of(self, document_id, field=None):
        return {one for one in self.values if one.document_id == document_id and field in (None, one.field)}

    def type(self, new, seen):
        earlier = self.of(new.document_id, new.field)
        self.values -= {one for one in earlier if one.is_walkers == new.is_walkers or one.value in seen}
        self.values.add(new)

    def choose(self, document_id, field, keeps_own):
        self.values -= {one for one in self.of(document_id, field) if one.is_walkers != keeps_own}

    def verify(self, user, record):
        now = opened(user, record)
        record, corrections = now["record"], now["draft"]["corrections"] if now["draft"] else {}
        is_accepted = record["status"] == "accepted" and record["review"]["by"] == "admin"
        for one in self.of(record["document_id"]):
            is_drafted = one.is_walkers and corrections.get(one.field, {}).get("value") == one.value
            assert value_of(record, one.field) == one.value or (is_drafted and not is_accepted), f"Lost: {one}"
        self.verify_decisions(user, record["document_id"])

    def verify_decisions(self, user, document_id):
        """A gesture that has decided nothing by now is forgotten, so that it cannot excuse a later decision."""
        log = user.get(f"/documents/{document_id}/history")["decisions"]
        made = Counter(one["decision"] for one in log if one["by"] == "admin")
        del made["undo"], made["reopen"]
        assert made <= self.decisions[document_id], f"Decided unseen: {document_id}"
        self.decisions[document_id] = made


class Walk:
    def __init__(self, seed, screen, new_tab, user, other):
        self.random, self.model, self.numbers = Random(seed), Model(), count()
        self.screen, self.new_tab, self.user, self.other = screen, new_tab, user, other
        self.records = []
        self.current = None

    def run(self, steps):
        """Each action comes up once in a round, so that a short walk has them all."""
        doubled = [
            lambda gap: self.screen.press_twice("a", gap),
            lambda gap: self.screen.press_twice("a", 400 - gap),
            lambda gap: self.screen.press_twice("Enter", gap),
            lambda gap: self.screen.click_twice("Accept", gap),
            lambda gap: hold(self.screen.tab, "Enter", 10),
        ]
        actions = [
            *(self.type, self.accept, self.type_and_accept, self.put_aside, self.undo, self.leave, self.second_tab),
            *(partial(self.accept_twice, gesture) for gesture in doubled),
            *(partial(cut, work) for cut in (self.reload, self.outage) for work in (self.type, self.type_and_accept)),
            *(partial(self.second_reviewer, is_same_field) for is_same_field in (True, False)),
        ]
        for step in range(steps):
            if step % len(actions) == 0:
                self.random.shuffle(actions)
            self.settle()
            action = actions[step % len(actions)]
            print(step, self.current, action)  # shown if it fails
            action()
        self.settle()
        until(lambda: self.screen.tab.evaluate(ALL_IS_SENT), 15)
        for record in self.records:
            self.model.verify(self.user, record)

    def settle(self):
        """Until a record that takes decisions has been looked at, with all that was typed for it on screen."""
        screen, tab = self.screen, self.screen.tab
        while self.user.get("/review/queue")["count"] < 4:
            self.records.append(misprinted(self.user, len(self.records), po_number="4711"))
        while True:
            tab.locator(".review .viewer-picture, .review .empty").first.wait_for()
            shown = tab.evaluate(ON_SCREEN)
            tab.wait_for_timeout(GLANCE_MS)
            if shown != tab.evaluate(ON_SCREEN):
                continue
            self.current = shown
            if shown is None:
                self.records.append(misprinted(self.user, len(self.records), po_number="4711"))
                tab.reload()
            elif tab.locator(".review-conflict").count():
                self.resolve()
            elif screen.button("Reopen").count():
                screen.click("Reopen")
            else:
                break
        self.model.verify_decisions(self.user, shown)
        for one in self.model.of(shown):
            if one.is_walkers:
                expect(screen.line(FIELDS[one.field]), f"Not on screen: {one}").to_contain_text(one.value)

    def resolve(self):
        conflict = self.screen.tab.locator(".review-conflict")
        disputed = {field: conflict.get_by_role("group", name=title) for field, title in FIELDS.items()}
        disputed = {field: group for field, group in disputed.items() if group.count()}
        for field, group in disputed.items():
            keeps_own = self.random.random() < 0.5
            self.model.choose(self.current, field, keeps_own)
            group.get_by_role("button", name="Keep mine" if keeps_own else "Take theirs").click()
        if not disputed:
            self.screen.click("Show it as it is now")
        expect(conflict).to_have_count(0)

    def new_value(self):
        return f"as{next(self.numbers)}rl"  # of letters that would decide, if a box let them through

    def type(self, screen=None, meanwhile=lambda field: None):
        screen = screen or self.screen
        field, title = self.random.choice(list(FIELDS.items()))
        screen.edit(title)
        seen = screen.line(title).inner_text()
        with suppress(Timeout):  # a conflict has just come up
            screen.box(title).wait_for(timeout=3000)
            meanwhile(field)
            value = self.new_value()
            screen.tab.keyboard.type(value)
            self.model.type(Typed(self.current, field, value, is_walkers=True), seen)
            self.random.choice([lambda: None, lambda: screen.press("Enter"), lambda: screen.click("Confirm")])()

    def click(self, name):
        """As a hand does: at once, and whether or not the button is still there and will do anything."""
        with suppress(Timeout):
            self.screen.button(name).click(force=True, timeout=1000)

    def decide(self, decision, *gestures):
        self.model.decisions[self.current][decision] += 1
        self.random.choice(gestures)()

    def accept(self):
        self.decide("accept", lambda: self.click("Accept"), lambda: self.screen.press("Control+Enter"))

    def accept_twice(self, gesture):
        self.screen.choose("Total")
        self.screen.press("j")  # from the last flagged field to the decision
        self.decide("accept", partial(gesture, self.random.choice([0, 120, 250, 350])))

    def type_and_accept(self):
        self.type()
        self.accept()

    def put_aside(self):
        self.type()
        decision, gesture = self.random.choice(
            [
                ("keep_in_review", lambda: self.click("Later")),
                ("reject", self.reject),
                ("skip", lambda: self.click("Skip")),
            ]
        )
        self.decide(decision, gesture)

    def reject(self):
        self.click("Reject")
        if self.screen.tab.get_by_role("dialog").count():
            self.screen.press(*"a slip", "Enter")

    def undo(self):
        self.type_and_accept()
        self.click("Undo")

    def reload(self, work):
        work()
        self.screen.tab.reload()

    def leave(self):
        self.type()
        self.screen.tab.get_by_role("link", name="Documents").click()
        self.screen.tab.go_back()

    def outage(self, work):
        tab = self.screen.tab
        tab.context.set_offline(True)
        work()
        tab.close()
        tab.context.set_offline(False)
        self.screen = self.new_tab("review")

    def second_tab(self):
        second = self.new_tab(f"review/{self.current}")
        self.type(second)
        second.tab.close()
        self.accept()

    def second_reviewer(self, is_same_field):
        self.type(meanwhile=partial(self.interfere, is_same_field))
        self.accept()

    def interfere(self, is_same_field, walkers_field):
        record = stored(self.other, {"document_id": self.current})
        field = next(name for name in FIELDS if (name == walkers_field) == is_same_field)
        decision = self.random.choice(["keep_in_review", "accept", "reject"])
        value = self.new_value()
        self.other.call("PUT", f"/extractions/{self.current}/claim", params={"take_over": True})
        assert self.other.review(record, corrections={field: value}, decision=decision).status_code == 200
        self.model.type(Typed(self.current, field, value, is_walkers=False), value_of(record, field))
        self.other.call("DELETE", f"/extractions/{self.current}/claim")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_walk_loses_a_typed_value_or_decides_a_record_unseen(api, visit, user, colleague, watcher, seed):
    watcher.allow(*OFFLINE, "status of 409")
    screen = Screen(visit("review"))
    context = screen.tab.context
    walk = Walk(seed, screen, lambda to: another_tab(context, f"{api.url}#{to}", user, watcher), user, colleague())
    walk.run(STEPS)

    assert any(stored(user, record)["status"] == "accepted" for record in walk.records)
