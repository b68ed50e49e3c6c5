"""The days of a daily job: it fails, others change its tables, the next file comes, and it is run again.

The oracle is the promise alone. A run that ends well has today's records in t once, and its rejects at hand.
One that is refused has a cause, changes no row and names a way out, which works.
"""

import os
import re
import time
from collections import Counter
from random import Random

from .daily_job import COLUMNS, CREATE, FIELDS, DailyJob

RECORDS = 150
# Large enough that a look at some of a file's bytes would miss a change.
PAD = "p" * FIELDS["pad"]
FILE_TIME = 1_600_000_000
WAY_OUT = re.compile(r"`(longshore jobs --abandon [^`]+)`")


def zones_a_day_apart():
    """Two values of TZ, in which it is now about noon on consecutive days."""
    west = time.gmtime().tm_hour - 12
    return [west, west - 24 if west >= 0 else west + 24]


class Days:
    def __init__(self, work, seed):
        self.work, self.random = work, Random(seed)
        self.job = DailyJob.choose(seed, self.random)
        self.story = [str(self.job)]
        self.zones = zones_a_day_apart()
        self.delivery = self.outsiders = 0
        self.unfinished = False  # a run has failed, and none has ended well since
        self.disturbed = False  # and something has changed that may justify a refusal
        self.maybe_done = False  # a run was killed when all its rows were in
        self.owed = Counter()  # rows that the job has taken out of t, for the archive
        work.env["LONGSHORE_EXACT_CHECKPOINTS"] = 1
        work.sql(
            f"CREATE MULTISET TABLE archive {COLUMNS}; CREATE MULTISET TABLE u {COLUMNS};"
            "CREATE MULTISET TABLE audit (x INTEGER); CREATE TABLE gate (k INTEGER, x INTEGER);"
            "INSERT INTO gate VALUES (1, 1);"
        )
        self.make_table()
        self.fill()
        self.next_day()

    # ---- The input

    def next_day(self):
        self.delivery += 1
        self.disturbed = self.unfinished
        self.maybe_done = False
        ids = [f"{self.delivery:02}{number:03}" for number in range(RECORDS)]
        for number in self.random.sample(range(RECORDS), self.random.choice([0, 3]) * self.job.takes_rejects):
            ids[number] = "x" + ids[number][1:]
        self.records = [[key, f"{self.delivery:02}", "a"] for key in ids]
        west = self.zones[self.delivery % 2]
        day = time.gmtime(time.time() - west * 3600).tm_mday
        name = {"fixed": "today", "date": f"d{day:02}"}.get(self.job.naming, f"in{self.delivery}")
        self.file = f"{name}.csv"
        self.work.env.update(TZ=f"XXX{west}", NAME=name)
        self.work.write("name.txt", f"'{name}'\n")
        if self.job.is_script:
            self.work.write("job", self.job.script(self.file))
        self.write_file()

    def write_file(self, broken=None):
        lines = [",".join([*record, PAD]) for record in self.records]
        if broken is not None:
            lines[broken] = "cut"
        header = [] if self.job.is_script else [",".join(FIELDS)]
        path = self.work.write(self.file, "".join(f"{line}\n" for line in header + lines))
        os.utime(path, (FILE_TIME, FILE_TIME))

    def correct_file(self):
        """One byte changes, and neither the size nor the time."""
        if not self.maybe_done:  # else the correction is a new delivery
            record = self.random.choice(self.records)
            record[2] = "b" if record[2] == "a" else "a"
            self.write_file()

    def todays_rows(self):
        good = (record for record in self.records if not record[0].startswith("x"))
        return Counter(f"{int(key)}|{int(delivery)}|{v}" for key, delivery, v in good)

    # ---- What others do

    def rows(self, table="t"):
        return Counter(self.work.rows(table, "id, delivery, v") if table in self.work.tables() else [])

    def make_table(self):
        self.work.query(f"CREATE TABLE t {COLUMNS}") if self.job.native_table else self.work.sql(CREATE)

    def change_table(self, sql):
        if "t" in self.work.tables():
            self.work.query(sql)

    def fill(self, count=3):
        keys = range(self.outsiders, self.outsiders + count)
        self.outsiders += count
        self.change_table("INSERT INTO t VALUES " + ", ".join(f"({-key}, 0, 'o', '')" for key in keys))

    def empty(self):
        self.change_table(self.random.choice(["DELETE FROM t", "TRUNCATE t"]))

    def refill(self):
        """As many rows as before, so that a count does not show it."""
        count = self.rows().total()
        self.empty()
        self.fill(max(count, 1))

    def drop(self):
        self.change_table("DROP TABLE t")
        if self.job.clearing != "remake" or self.random.random() < 0.5:
            self.make_table()

    def spoil_own_table(self):
        own = sorted(self.work.tables() - {"t", "u", "archive", "audit", "gate"})
        own = [name for name in own if not re.search(r"_log|_old\d|^other|^sysadmin", name)]
        if own:
            statement = self.random.choice(["DROP TABLE", "DELETE FROM"])
            self.story.append(f'{statement} "{self.random.choice(own)}"')
            self.work.query(self.story[-1])

    def run_neighbour(self):
        """Another job, which names this one's log table or its error tables."""
        log, errors = self.random.choice([("job_log", "other"), ("other_log", "err")])
        if log == "job_log" and self.maybe_done:  # it would rightly retire the finished job
            return
        self.work.query("DELETE FROM u")
        self.work.write("other.csv", "1,1,u,\nx,1,u,\n")
        utility, script = self.job.neighbour(log, errors)
        result = self.work.run(utility, stdin=script, code=None)
        self.story.append(f"with {log} and {errors}1: {result.code}")
        if result.code == 0:
            assert self.rows("u") == Counter(["1|1|u"]), result
            return
        assert self.unfinished and WAY_OUT.search(result.stdout) and not self.rows("u"), result
        if utility == "fastload" or log == "other_log":
            self.work.run(f"longshore jobs --abandon {'u' if utility == 'fastload' else log}")

    # ---- Runs

    def run(self, mishap=None):
        """Runs the job once, and says whether it ended well."""
        env = {"LONGSHORE_CRASH_AT": self.random.randint(1, 24)} if mishap == "crash" else {}
        if mishap == "broken" and self.maybe_done:  # after a finished job, that would be a new delivery
            mishap = None
        if mishap == "broken":
            self.write_file(broken=self.random.randrange(RECORDS // 2, RECORDS))
        if mishap == "gate":
            self.work.query("UPDATE gate SET x = 0")
        before = self.rows()
        result = self.work.run(self.job.command(self.file), env=env, code=None)
        after = self.rows()
        said = result.stdout + result.stderr
        notes = re.findall(r"starts over.*|cannot resume.*|is unfinished.*", result.stderr)
        self.story.append(f"run {mishap or ''} {env or ''}: {result.code} {notes}")
        if mishap == "broken":
            self.write_file()
        if mishap == "gate":
            self.work.query("UPDATE gate SET x = 1")
        if self.job.clearing == "archive":
            self.owed += before - after

        if result.code == 0 or (result.code == 4 and not self.job.is_script):
            self.check_outcome(before, after, result)
            return True
        if way_out := WAY_OUT.search(said):
            # A record that is broken for one run is a change too, once earlier runs have consumed it.
            # So is a shut gate, once a killed run has copied from it.
            shut_late = mishap == "gate" and self.maybe_done and "gate was filled again" in said
            assert self.unfinished and (
                self.disturbed or mishap == "broken" or shut_late
            ), f"refused for no cause\n{result}"
            assert after == before, f"a refused run changed rows\n{result}"
            if self.disturbed:
                return self.take_way_out(way_out[1])
        else:
            assert result.killed if mishap == "crash" else mishap and result.code == 12, result
        self.unfinished = True
        self.maybe_done = self.maybe_done or (result.killed and not self.todays_rows() - after)
        return False

    def take_way_out(self, command):
        self.story.append(command)
        self.work.run(command)
        self.unfinished = self.disturbed = self.maybe_done = False
        self.owed.clear()
        # What it has applied stays applied, as the message says.
        self.change_table(f"DELETE FROM t WHERE delivery = {self.delivery}")
        assert self.run()
        return True

    def check_outcome(self, before, after, result):
        others = Counter({row: n for row, n in before.items() if row.split("|")[1] != str(self.delivery)})
        # `load --replace` clears and loads in one commit, so what others add later comes after the job.
        added_later = self.job.utility == "load" and not self.todays_rows() - before
        expected = self.todays_rows() + (
            others if self.job.clearing == "append" or added_later else Counter()
        )
        assert after == expected, f"lacks {expected - after}, and has besides {after - expected}\n{result}"
        assert not self.owed - self.rows("archive"), f"rows were lost on their way to the archive\n{result}"
        if bad := sorted(record[0] for record in self.records if record[0].startswith("x")):
            listed = self.work.run("longshore rejects t --records").stdout
            assert sorted(re.findall(r"(?m)^x\d+", listed)) == bad, result
        self.owed.clear()
        self.unfinished = self.disturbed = False

    def disturb(self):
        changes = [self.next_day] * 3 + [self.correct_file, self.fill, self.empty, self.refill, self.drop]
        change = self.random.choice(changes + [self.spoil_own_table, self.run_neighbour] * 2)
        self.story.append(change.__name__)
        change()
        self.disturbed = self.unfinished

    def live(self, rounds):
        mishaps = ["crash", "crash", "broken", "gate"] if self.job.is_script else ["crash"]
        for _ in range(rounds):
            if self.run(self.random.choice(mishaps)):
                self.next_day()
                continue
            for _ in range(self.random.choice([0, 1, 1, 1, 2])):
                self.disturb()
            if self.random.random() < 0.7:
                assert self.run()
                self.next_day()
        assert self.run()
        left = {name for name in self.work.tables() if name.startswith("longshore_") or name == "job_log"}
        assert not left, f"the job has ended, and left {left}"
