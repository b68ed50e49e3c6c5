"""OpenLineage events, as a monitor on loopback and the `events` file receive them."""

import json
import os
import signal
import socket
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness.workspace import wait_until

TABLES = """
CREATE TABLE stock (k INTEGER, n INTEGER) UNIQUE PRIMARY INDEX (k);
CREATE MULTISET TABLE moves (k INTEGER, n INTEGER) PRIMARY INDEX (k);
"""
LAYOUT = ".LAYOUT l; .FIELD k * VARCHAR(9); .FIELD n * VARCHAR(9);"
MLOAD = f"""
.LOGTABLE night_log;
.LOGON dw/loader,secret;
.BEGIN MLOAD TABLES stock, moves CHECKPOINT 100;
{LAYOUT}
.DML LABEL book DO INSERT FOR MISSING UPDATE ROWS;
UPDATE stock SET n = n + :n WHERE k = :k;
INSERT INTO stock VALUES (:k, :n);
.DML LABEL gone; DELETE FROM stock WHERE k = :k;
.DML LABEL note; INSERT INTO moves VALUES (:k, :n);
.IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT l
  APPLY book WHERE n <> '0' APPLY gone WHERE n = '0' APPLY note;
.END MLOAD;
.LOGOFF;
"""
FASTLOAD = """
LOGON dw/loader,secret;
SET RECORD VARTEXT "|";
DEFINE k (VARCHAR(9)), n (VARCHAR(9)) FILE=in.txt;
BEGIN LOADING moves ERRORFILES moves_1, moves_2;
INSERT INTO moves VALUES (:k, :n);
END LOADING;
LOGOFF;
"""
TPUMP = f"""
.LOGTABLE drip_log;
.LOGON dw/loader,secret;
.NAME drip;
.BEGIN LOAD SESSIONS 1 ERRORTABLE drip_et;
{LAYOUT}
.DML LABEL note; INSERT INTO moves VALUES (:k, :n);
.IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT l APPLY note;
.END LOAD;
.LOGOFF;
"""
PARENT_RUN = "f99310b4-3c3c-1a1a-2b2b-c1b95c24ff11"


class Monitor(ThreadingHTTPServer):
    """Keeps what is posted, and answers with `status`; it never answers the event types in `stalls`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MonitorHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.events, self.requests = [], set()
        self.status, self.stalls = 200, ()
        self.closing = threading.Event()


class MonitorHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.add((self.path, self.headers["Content-Type"], self.headers["Authorization"]))
        self.server.events.append(event)
        if event["eventType"] in self.server.stalls:
            self.server.closing.wait()
            return
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def monitor():
    with Monitor() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def job(work):
    work.sql(TABLES)
    work.write("in.txt", "1|5\n2|7\n1|1\n2|0\n")
    return work


def own(event):
    return event["run"]["facets"]["longshore"]


def flow(events):
    """Without checkpoints, whose number depends on the clock."""
    steps = [(event["eventType"], own(event)["message"]) for event in events]
    return [step for step in steps if "Checkpoint" not in step[1]]


def counts(event):
    return [own(event)[name] for name in ("rowsInserted", "rowsUpdated", "rowsDeleted")]


def events_in(work):
    return [json.loads(line) for line in (work.folder / "events.jsonl").read_text().splitlines()]


def test_a_two_table_job_reaches_the_monitor_and_the_file(job, monitor):
    env = {
        "OPENLINEAGE_URL": monitor.url + "/",
        "OPENLINEAGE_API_KEY": "token",
        "OPENLINEAGE_NAMESPACE": "nightly",
        "OPENLINEAGE_PARENT_ID": f"airflow://prod/dag.task/{PARENT_RUN}",
        "LONGSHORE_EVENTS": "events.jsonl",
        "TMSM_UOWID": "batch 17",
        "TMSM_OPTIONAL1": 'a "quoted" note',
    }
    assert "OpenLineage" not in job.run("mload", MLOAD, env).stderr
    events = monitor.events
    assert events == events_in(job)
    assert monitor.requests == {("/api/v1/lineage", "application/json", "Bearer token")}
    assert flow(events) == [
        ("START", "Connecting sessions"),
        ("RUNNING", "Task 1: Acquisition begins"),
        ("RUNNING", "Task 1: Acquisition completes"),
        ("RUNNING", "Task 1: Application completes"),
        ("RUNNING", "Task 1: Application completes"),
        ("COMPLETE", "Job terminating"),
    ]
    assert [(own(event)["table"].split(".")[1], counts(event)) for event in events[-3:-1]] == [
        ("stock", [2, 1, 1]),
        ("moves", [4, 0, 0]),
    ]
    assert counts(events[-1]) == [6, 1, 1]
    assert {own(event)["unitOfWorkId"] for event in events} == {"batch 17"}
    assert len({uuid.UUID(event["run"]["runId"]) for event in events}) == 1
    assert own(events[0])["tdpid"] == "dw"
    assert "secret" not in json.dumps(events)

    last = events[-1]
    assert last["job"]["namespace"] == "nightly" and last["job"]["name"].endswith("night_log")
    parent = last["run"]["facets"]["parent"]
    assert parent["job"] == {"namespace": "airflow://prod", "name": "dag.task"}
    assert parent["run"] == {"runId": PARENT_RUN}
    assert {"key": "optionalArgument1", "value": 'a "quoted" note'} in last["run"]["facets"]["tags"]["tags"]
    (source,) = last["inputs"]
    assert source["name"] == str(job.folder / "in.txt")
    assert source["inputFacets"]["inputStatistics"]["rowCount"] == 4
    for output in last["outputs"]:
        assert output["namespace"].startswith(
            "duckdb:///" if job.engine == "duckdb" else "postgres://127.0.0.1:"
        )
        assert output["name"].count(".") == (1 if job.engine == "duckdb" else 2)
    assert [output["outputFacets"]["outputStatistics"]["rowCount"] for output in last["outputs"]] == [4, 4]


@pytest.mark.engines("duckdb")
def test_fastload_and_tpump_follow_the_same_flow(job, monitor):
    run = {"run": {"runId": PARENT_RUN}, "job": {"namespace": "air", "name": "dag"}}
    env = {
        "OPENLINEAGE__TRANSPORT__TYPE": "http",
        "OPENLINEAGE__TRANSPORT__URL": monitor.url,
        "OPENLINEAGE__TRANSPORT__ENDPOINT": "/in",
        "OPENLINEAGE_CONTEXT": json.dumps({"parent": {**run, "root": run}}),
    }
    job.run("fastload", FASTLOAD, env)
    assert [message for _, message in flow(monitor.events)] == [
        "Connecting session(s)",
        "Acquisition begins",
        "Acquisition completes",
        "Application complete",
        "Job terminating",
    ]
    assert counts(monitor.events[-2]) == [4, 0, 0]
    assert monitor.events[0]["run"]["facets"]["parent"]["root"] == run
    assert monitor.requests == {("/in", "application/json", None)}

    monitor.events.clear()
    job.run("tpump", TPUMP, env)
    assert [kind for kind, _ in flow(monitor.events)] == [
        "START",
        "RUNNING",
        "RUNNING",
        "RUNNING",
        "COMPLETE",
    ]
    assert counts(monitor.events[-2]) == [4, 0, 0]
    assert monitor.events[0]["job"]["name"] == "drip"
    assert monitor.events[0]["job"]["facets"]["jobType"]["processingType"] == "STREAMING"


@pytest.mark.engines("duckdb")
def test_a_restart_is_a_new_run_of_the_same_unit_of_work(job):
    env = {"LONGSHORE_EVENTS": "events.jsonl", "LONGSHORE_EXACT_CHECKPOINTS": 1}
    good = "".join(f"{k}|1\n" for k in range(250))
    job.write("in.txt", good + "short\n")
    job.run("mload", MLOAD, env, code=12)
    failed = events_in(job)
    assert [own(event)["record"] for event in failed if "Checkpoint" in own(event)["message"]][:2] == [
        100,
        200,
    ]
    assert failed[-1]["eventType"] == "FAIL"
    assert "251" in failed[-1]["run"]["facets"]["errorMessage"]["message"]

    job.write("in.txt", good)
    job.run("mload", MLOAD, env)
    rerun = events_in(job)[len(failed) :]
    assert own(rerun[0])["restart"] and counts(rerun[-1]) == [500, 0, 0]
    assert own(rerun[0])["unitOfWorkId"] == own(failed[0])["unitOfWorkId"]
    assert rerun[0]["run"]["runId"] != failed[0]["run"]["runId"]

    job.run("mload", MLOAD, env)
    assert own(events_in(job)[-1])["unitOfWorkId"] != own(failed[0])["unitOfWorkId"]


@pytest.mark.engines("duckdb")
def test_an_early_failure_and_a_signal_each_end_the_run(job):
    env = {"LONGSHORE_EVENTS": "events.jsonl", "TMSM_JOBNAME": "named"}
    job.run("mload", ".FROB;", env, code=8)
    assert [(event["eventType"], event["job"]["name"]) for event in events_in(job)] == [
        ("START", "named"),
        ("FAIL", "named"),
    ]

    os.mkfifo(job.folder / "in.pipe")
    with open(job.folder / "in.pipe", "r+b", buffering=0) as pipe:
        pipe.write(b"1|1\n")
        running = job.start("exec tpump", TPUMP.replace("in.txt", "in.pipe"), env)
        wait_until(lambda: "Acquisition begins" in (job.folder / "events.jsonl").read_text(), "it reads")
        running.signal(signal.SIGTERM)
        running.wait()
    assert events_in(job)[-1]["eventType"] == "ABORT"


@pytest.mark.engines("duckdb")
def test_a_monitors_trouble_costs_the_job_nothing(job, monitor):
    def warning(**env):
        return job.run("mload", MLOAD, {"OPENLINEAGE_URL": monitor.url, **env}).stderr

    assert warning(OPENLINEAGE_DISABLED="true", LONGSHORE_EVENTS="events.jsonl") == ""
    assert not monitor.events and not (job.folder / "events.jsonl").exists()

    assert "OPENLINEAGE_PARENT_ID is ignored" in warning(OPENLINEAGE_PARENT_ID="a/b/c")
    assert "cannot write events to no/such" in warning(LONGSHORE_EVENTS="no/such")

    # The end of the run gets through, although the start still waits for its answer.
    monitor.events.clear()
    monitor.stalls = ("START",)
    assert "did not answer in time" in warning(
        OPENLINEAGE__TRANSPORT__TYPE="http",
        OPENLINEAGE__TRANSPORT__URL=monitor.url,
        OPENLINEAGE__TRANSPORT__TIMEOUT=3000,
    )
    assert [event["eventType"] for event in monitor.events] == ["START", "COMPLETE"]

    monitor.stalls, monitor.status = (), 401
    assert "HTTP status 401" in warning()

    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        told = warning(OPENLINEAGE_URL=f"http://user:hidden@127.0.0.1:{unheard.getsockname()[1]}")
    assert "did not reach the OpenLineage monitor" in told and "hidden" not in told
