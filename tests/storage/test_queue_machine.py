"""The queue against a plain model of it, under any order of events."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, multiple, rule

from storage import control, queue
from storage.results import Results

NAMES = st.sampled_from("abcd")


class Queue(RuleBasedStateMachine):
    claims = Bundle("claims")

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.results = Results(Path(self.folder.name) / "results.db", create=True)
        self.ids, self.status, self.deaths, self.live, self.paused = {}, {}, {}, {}, False

    def teardown(self):
        self.results.close()
        self.folder.cleanup()

    def having(self, *statuses):
        return [fit for fit, status in self.status.items() if status in statuses]

    def holds(self, taken):
        return self.status[taken.fit_id] == "running" and self.live[taken.fit_id] == taken

    @rule(name=NAMES)
    def add(self, name):
        fit = queue.add(self.results, name, 1, "{}", "validation")
        assert self.ids.setdefault(name, fit) == fit
        if self.status.get(fit, "cancelled") == "cancelled":
            self.status[fit] = "queued"

    @rule(target=claims)
    def claim(self):
        taken = queue.claim(self.results)
        if self.paused or not self.having("queued"):
            assert taken is None
            return multiple()
        assert self.status[taken.fit_id] == "queued"
        self.status[taken.fit_id], self.live[taken.fit_id] = "running", taken
        return taken

    @rule(taken=claims)
    def finish(self, taken):
        queue.finish(self.results, taken, {"accuracy": 1}, {"predictions": [(0, 0, 0, 1)]}, {})
        if self.holds(taken):
            self.status[taken.fit_id] = "done"

    @rule(taken=claims)
    def fail(self, taken):
        queue.fail(self.results, taken, "reason")
        if self.holds(taken):
            self.status[taken.fit_id] = "failed"

    @rule(taken=claims)
    def die(self, taken):
        queue.count_death(self.results, taken, "reason")
        if self.holds(taken):
            self.deaths[taken.fit_id] = self.deaths.get(taken.fit_id, 0) + 1
            self.status[taken.fit_id] = "failed" if self.deaths[taken.fit_id] == 3 else "queued"

    @rule()
    def lose_the_worker(self):
        queue.put_back(self.results)
        self.status |= dict.fromkeys(self.having("running"), "queued")

    @rule(fit=st.integers(1, 4))
    def cancel(self, fit):
        queue.cancel(self.results, [fit])
        if fit in self.having("queued", "running"):
            self.status[fit] = "cancelled"

    @rule(fit=st.integers(1, 4))
    def retry(self, fit):
        queue.retry(self.results, [fit])
        if fit in self.having("failed", "cancelled"):
            self.status[fit], self.deaths[fit] = "queued", 0

    @rule(paused=st.sampled_from([False, False, True]))
    def pause(self, paused):
        control.change(self.results, paused=paused)
        self.paused = paused

    @invariant()
    def agrees_with_the_model(self):
        assert dict(map(tuple, self.results.execute("SELECT id, status FROM fits"))) == self.status
        stored = [row[0] for row in self.results.execute("SELECT fit_id FROM predictions")]
        assert stored == sorted(self.having("done"))


TestQueue = Queue.TestCase
TestQueue.settings = settings(max_examples=30, stateful_step_count=60)
