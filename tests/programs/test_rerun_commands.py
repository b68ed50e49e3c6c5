"""What a rerun makes of the shell commands that fetch, prepare or look for its input."""

import pytest

from harness.small_jobs import GATE, ROWS, TABLES, again, assert_refused, imports, mload, open_gate, run


@pytest.fixture(autouse=True)
def tables(work):
    work.sql(TABLES)
    work.write("in.txt", "1|a\n2|a\n")


def test_new_feed_behind_a_finished_command_is_not_skipped(work):
    work.write("feed.txt", "1|a\n2|a\n")
    steps = [".SYSTEM 'cp feed.txt in.txt 2>> fetch.log';", mload(), GATE]
    run(work, *steps, code=12)
    work.write("fetch.log", "another job's line\n")
    assert "cannot resume" not in run(work, *steps, code=12).stderr
    open_gate(work)
    work.write("feed.txt", "3|tue\n")
    assert_refused(run(work, *steps, code=12), "feed.txt has changed")


@pytest.mark.parametrize(
    "commands, delivery",
    [
        (["cp inc/a.txt raw", "sort raw > in.txt"], "echo '3|tue' > inc/a.txt"),
        (["cat /dev/null inc/*.txt > in.txt"], "echo '3|tue' > inc/b.txt"),
        (["cp inc/* .", "cp a.txt in.txt"], "echo '3|tue' > inc/a.txt"),
        (["gunzip -f in.txt.gz"], "echo '3|tue' | gzip > in.txt.gz"),
    ],
    ids=["two steps", "glob", "folder", "gunzip"],
)
def test_new_feed_behind_several_commands_or_a_glob(work, commands, delivery):
    work.run("mkdir inc; gzip -k in.txt; mv in.txt inc/a.txt")
    steps = [*(f".SYSTEM '{command}';" for command in commands), mload(), GATE]
    run(work, *steps, code=12)
    assert "cannot resume" not in run(work, *steps, code=12).stderr
    open_gate(work)
    work.run(delivery)
    assert_refused(run(work, *steps, code=12), "has changed since a finished command")


@pytest.mark.parametrize(
    "command, code", [("sh fetch.sh > in.txt", 12), ("cat feed.txt | sort -u > in.txt 2>&&1", 0)]
)
def test_unchanged_file_proves_nothing_about_a_program_that_may_download(work, command, code):
    work.run("mv in.txt feed.txt; echo 'cat feed.txt' > fetch.sh")
    steps = [f".SYSTEM '{command}';", mload(), GATE]
    run(work, *steps, code=12, TZ="<-12>12")
    open_gate(work)
    assert ("`touch`" in run(work, *steps, code=code, TZ="<+14>-14").stderr) == (code == 12)


def test_input_that_the_job_reuses_or_empties_is_no_change(work):
    work.write("second.txt", "3|b\n")
    steps = [mload(), ".SYSTEM 'cp second.txt in.txt';", again("in.txt"), ".SYSTEM ': > in.txt';", GATE]
    run(work, *steps, code=12)
    assert "abandon" not in run(work, *steps, code=12).stderr
    open_gate(work)
    work.run("cp -p in.txt emptied.txt; echo '4|tue' > in.txt")
    assert_refused(run(work, *steps, code=12), "in.txt")
    work.run("cp -p emptied.txt in.txt")
    run(work, *steps)
    assert work.rows("t") == [*ROWS, "3|b"]


def test_download_of_an_earlier_day_is_not_taken_for_todays(work):
    monday, tuesday = {"TZ": "<-12>12"}, {"TZ": "<+14>-14"}
    work.write("fetch.sh", "cp feed.txt in.txt\n")
    work.write("feed.txt", "1|a\n2|a\n")
    run(work, ".SYSTEM 'sh fetch.sh';", GATE, mload(), code=12, **monday)
    work.write("feed.txt", "3|tue\n")
    rerun = run(work, ".SYSTEM 'sh fetch.sh';", GATE, mload(), code=12, **tuesday)
    assert "starts over from the top: a finished command fetched" in rerun.stderr
    work.run("longshore jobs --abandon lg")

    steps = [".SYSTEM 'sh fetch.sh';", mload(), GATE]
    work.write("feed.txt", "1|a\n2|a\n")
    run(work, *steps, code=12, **monday)
    open_gate(work)
    work.write("feed.txt", "3|tue\n")
    assert_refused(run(work, *steps, code=12, **tuesday), "`touch` its input file")
    work.run("touch in.txt")
    run(work, *steps, **tuesday)
    run(work, *steps, **tuesday)
    assert work.rows("t") == [*ROWS, "3|tue"]


def test_download_that_brought_nothing_is_tried_again(work):
    work.write("get.sh", "cp feed.txt got.txt\n")
    steps = [".SYSTEM 'sh get.sh';", mload("got.txt")]
    run(work, *steps, code=12)
    work.write("feed.txt", "1|a\n2|a\n")
    run(work, *steps)
    assert work.rows("t") == ROWS


def test_failed_copy_can_be_made_up_for_by_hand(work):
    steps = ["INSERT INTO passed VALUES (1);", ".SYSTEM 'cp feed.txt got.txt';", mload("got.txt")]
    run(work, *steps, code=12)
    work.write("feed.txt", "1|a\n2|a\n")
    assert_refused(run(work, *steps, code=12), "run it yourself")
    work.run("cp feed.txt got.txt")
    run(work, *steps)
    assert (work.rows("t"), work.rows("passed")) == (ROWS, ["1"])


@pytest.mark.parametrize(
    "command, monday, tuesday, words",
    [
        ("test -f full.flag", "touch full.flag", "rm full.flag", "full.flag has gone"),
        ("test -f $HERE/full.flag", "true", "touch full.flag", "full.flag has come"),
        ("sh look.sh", "echo 'test -f full.flag' > look.sh", "touch full.flag", "a command failed"),
    ],
)
def test_an_earlier_days_flag_does_not_rule_todays_file(work, command, monday, tuesday, words):
    purge = [f".SYSTEM '{command}';", ".IF &SYSRC = 0 THEN;", ".SET full TO 1;", ".ENDIF;"]
    steps = ["INSERT INTO kept VALUES (1, 'began');", *purge, mload()]
    work.run(f"rm in.txt; {monday}")
    run(work, *steps, code=12, TZ="<-12>12", HERE=".")
    work.run(f"echo '3|tue' > in.txt; {tuesday}")
    assert_refused(run(work, *steps, code=12, TZ="<+14>-14", HERE="."), words)


@pytest.mark.parametrize("before", ["true", "touch extra.txt"])
def test_file_that_came_after_the_script_looked_for_it_is_not_passed_over(work, before):
    optional = [".SYSTEM 'test -s extra.txt';", ".IF &SYSRC = 0 THEN;", again("extra.txt"), ".ENDIF;"]
    steps = [mload(), *optional, GATE, ".SYSTEM 'rm -f extra.txt';"]
    work.run(before)
    run(work, *steps, code=12)
    open_gate(work)
    work.write("extra.txt", "3|b\n")
    assert_refused(run(work, *steps, code=12), "extra.txt has come since")
    work.run("mv extra.txt later.txt")
    run(work, *steps)
    assert work.rows("t") == ROWS


def test_file_that_the_job_makes_after_looking_for_it_is_no_news(work):
    steps = [
        ".SYSTEM 'test -f flag';",
        ".IF &SYSRC <> 0 THEN;",
        ".SYSTEM 'date > flag';",
        mload(),
        ".ENDIF;",
        GATE,
    ]
    run(work, *steps, code=12)
    open_gate(work)
    run(work, *steps)
    assert work.rows("t") == ROWS


@pytest.mark.parametrize(
    "command", ["cp $FEED/in.txt in.txt", "cp ${FEED}/*.txt in.txt", "cp -r feed/. .", "cp feed/in.txt ."]
)
def test_new_feed_behind_a_variable_or_a_folder(work, command):
    work.run("mkdir feed; mv in.txt feed")
    steps = [f".SYSTEM '{command}';", mload(), GATE]
    run(work, *steps, code=12, FEED="feed")
    open_gate(work)
    work.write("feed/in.txt", "3|b\n")
    assert_refused(run(work, *steps, code=12, FEED="feed"), "in.txt has changed")


def with_command(command, *files):
    task = mload().replace(imports("in.txt"), imports(*files or ["in.txt"]))
    return [f".SYSTEM '{command}';", task]


def with_typo(steps):
    return [step.replace("INTO t ", "INTO t (k, typo) ") for step in steps]


CUTS = [
    ("sed -i 1d in.txt", "k|v\n", ""),
    ("tail -n +2 in.txt > part; mv part in.txt", "k|v\n", ""),
    ("head -n -1 in.txt > part; mv part in.txt", "", "end\n"),
    ("sh cut.sh", "k|v\r\n", "end\r\n"),
]


@pytest.mark.parametrize("command, header, trailer", CUTS)
@pytest.mark.parametrize("repair", ["record", "delivery", "script"])
def test_lines_are_cut_off_a_file_once(work, command, header, trailer, repair):
    work.write("cut.sh", "sed -i '1d;$d' in.txt; sed -i 's/\\r//' in.txt")
    good = "1|a\n2|a\n3|a\n"
    work.write("in.txt", header + (good if repair == "script" else good.replace("2|a", "2")) + trailer)
    steps = with_command(command)
    first = with_typo(steps) if repair == "script" else steps
    assert run(work, *first, code=None).code in (8, 12)
    if repair != "script":
        work.write("in.txt", good if repair == "record" else header + good + trailer)
    run(work, *steps)
    assert work.rows("t") == good.split()


def test_file_that_may_or_may_not_be_cut_is_refused(work):
    work.write("in.txt", "monday|\n1\n2|a\n")
    steps = with_command("sed -i 1d in.txt")
    run(work, *steps, code=12)
    work.write("in.txt", "1|a\n2|a\n")
    assert_refused(run(work, *steps, code=12), "may or may not", "as they were delivered")
    work.write("in.txt", "monday|\n1|a\n2|a\n")
    run(work, *steps)
    assert work.rows("t") == ROWS


@pytest.mark.parametrize("cut, code", [("in.txt", 0), ("in.txt late.txt", 12), ("*.txt", 12)])
def test_late_file_does_not_cost_a_cut_one_its_first_record(work, cut, code):
    work.write("in.txt", "k|v\n1|a\n2|a\n")
    steps = with_command(f"sed -i 1d {cut}", "in.txt", "late.txt")
    run(work, *steps, code=12)
    work.write("late.txt", "k|v\n3|b\n" if code else "3|b\n")
    rerun = run(work, *steps, code=code)
    if code:
        assert_refused(rerun, "late.txt has come since", "changed in.txt")
        work.write("in.txt", "k|v\n1|a\n2|a\n")
        run(work, *steps)
    assert work.rows("t") == [*ROWS, "3|b"]


def test_new_delivery_is_not_loaded_uncut(work):
    work.write("in.txt", "k|v\n1\n")
    steps = ["INSERT INTO kept VALUES (1, 'began');", *with_command("sed -i 1d in.txt")]
    run(work, *steps, code=12)
    work.write("in.txt", "k|v\n1|a\n")
    assert_refused(run(work, *steps, code=12), "has been delivered anew")


@pytest.mark.parametrize(
    "before, delivery, commands",
    [
        ("true", "feed.dat", ["cp feed.dat in.txt", "sed -i 1d in.txt"]),
        ("mkdir old; cp in.txt old", "in.txt", ["sed -i 1d in.txt", "cp in.txt old/"]),
    ],
    ids=["copied and then cut", "cut and then archived"],
)
def test_new_delivery_is_copied_and_cut_afresh(work, before, delivery, commands):
    work.run(before)
    work.write(delivery, "k|v\n1\n")
    steps = [*(f".SYSTEM '{command}';" for command in commands), mload()]
    run(work, *steps, code=12)
    work.write(delivery, "k|v\n1|a\n2|a\n")
    run(work, *steps)
    assert work.rows("t") == ROWS


@pytest.mark.parametrize("parting", ["; ", "'; .SYSTEM '"], ids=["one command", "two"])
@pytest.mark.parametrize(
    "repair, code",
    [
        ("sed -i 's/^2$/2|a/' in.txt", 0),
        ("echo '3|b' > 1.part; echo '4|b' > 2.part", 12),
        ("echo '3|b' > 3.part", 12),
    ],
)
def test_only_copy_of_gathered_files_is_not_overwritten(work, parting, repair, code):
    work.run("echo '1|a' > 1.part; echo 2 > 2.part")
    steps = with_command(f"cat *.part > in.txt{parting}rm *.part")
    run(work, *steps, code=12)
    work.run(repair)
    rerun = run(work, *steps, code=code)
    if code:
        assert_refused(rerun, "made in.txt, and may not be able")
    assert work.run("cat in.txt").stdout == ("1|a\n2\n" if code else "1|a\n2|a\n")
    assert work.rows("t") == ([] if code else ROWS)


@pytest.mark.parametrize(
    "commands",
    [
        ["sh gather.sh"],
        ["cd inc; tail -n +2 * > ../in.txt; rm *"],
        ["rm -f in.txt", "mv inc/feed in.txt", "sed -i 1d in.txt"],
        ["mv inc/feed in.txt; sed -i 1d in.txt"],
        ["gzip < inc/feed > in.txt.gz; rm inc/feed", "gunzip -f in.txt.gz; sed -i 1d in.txt"],
        ["tail -n +2 inc/feed >> in.txt"],
    ],
)
@pytest.mark.parametrize("repair", ["record", "script"])
@pytest.mark.parametrize("leftover", [False, True])
def test_input_that_commands_made_outlasts_a_repair(work, commands, repair, leftover):
    good = "1|a\n2|a\n3|a\n"
    work.run("mkdir inc; rm in.txt")
    work.write("gather.sh", "tail -n +2 inc/* > in.txt; rm inc/*")
    work.write("inc/feed", "k|v\n" + (good if repair == "script" else good.replace("2|a", "2")))
    if leftover:
        work.write("in.txt", "9|old\n")
    steps = [*(f".SYSTEM '{command}';" for command in commands), mload()]
    first = with_typo(steps) if repair == "script" else steps
    run(work, *first, code=8 if repair == "script" else 12)
    work.run("sed -i 's/^2$/2|a/' in.txt" if repair == "record" else "true")
    run(work, *steps)
    assert work.rows("t") == good.split() + ["9|old"] * (leftover and ">>" in commands[0])


def test_file_is_cut_once_though_the_script_first_named_another(work):
    work.write("in.txt", "k|v\n1|a\n2|a\n")
    run(work, *with_command("sed -i 1d in.txt", "typo.txt"), code=12)
    run(work, *with_command("sed -i 1d in.txt"))
    assert work.rows("t") == ROWS


def test_next_delivery_goes_through_a_command_that_edits_it(work):
    work.write("in.txt", "1|#a\n2\n3|#a\n")
    steps = with_command("sed -i s/#//g in.txt")
    run(work, *steps, code=12)
    work.write("in.txt", "4|#b\n5|#b\n")
    run(work, *steps)
    assert work.rows("t") == ["4|b", "5|b"]


def test_new_archive_is_new_input(work):
    work.run("tar cf feed.tar in.txt; rm in.txt")
    steps = [*with_command("tar xf feed.tar"), GATE]
    run(work, *steps, code=12)
    open_gate(work)
    work.run("mkdir new; echo '3|b' > new/in.txt; tar cf feed.tar -C new in.txt")
    assert_refused(run(work, *steps, code=12), "feed.tar has changed")


def test_tpt_cuts_a_header_once(work):
    work.write(
        "job.tpt",
        """DEFINE JOB day (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
        STEP one (APPLY TO OPERATOR ($OS_COMMAND ATTR (OsCmd = 'sed -i 1d in.txt')););
        STEP two (APPLY $INSERT TO OPERATOR ($LOAD ATTR (TargetTable = 't'))
                  SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt',
                                                               Format = 'Delimited'));););""",
    )
    work.write("in.txt", "k|v\n1|a\n2\n")
    work.run("tbuild -f job.tpt day", code=12)
    work.write("in.txt", "1|a\n2|a\n")
    work.run("tbuild -f job.tpt day")
    assert work.rows("t") == ROWS


def test_late_file_does_not_run_another_job_twice(work):
    work.write("first.bteq", ".LOGON h/u,p\nINSERT INTO kept VALUES (1, 'began');\n")
    steps = with_command("bteq < first.bteq", "late.txt")
    run(work, *steps, code=12)
    work.write("late.txt", "3|b\n")
    run(work, *steps)
    assert (work.rows("t"), work.rows("kept")) == (["3|b"], ["1|began"])


@pytest.mark.engines("duckdb")
def test_database_that_a_command_names_is_no_source(work):
    steps = [*with_command("ls -l in.txt *.duckdb*"), GATE]
    run(work, *steps, code=12)
    open_gate(work)
    run(work, *steps)
    assert work.rows("t") == ROWS


@pytest.mark.parametrize(
    "commands",
    [
        ["cp land/in.txt.gz .", "gunzip in.txt.gz"],
        ["cp -t . land/in.txt.gz", "zcat in.txt.gz > in.txt", "rm in.txt.gz"],
        ["cp land/*.dat work/", "cat work/*.dat > in.txt", "rm work/*.dat"],
        ["mv land/* work", "cat work/*.dat > in.txt; rm work/*"],
        ["mv land/feed.tar .", "tar xf feed.tar"],
        ["cp land/feed.tar .", "tar xf feed.tar; rm feed.tar"],
    ],
)
@pytest.mark.parametrize("has_loaded", [False, True])
def test_new_delivery_is_seen_through_files_that_are_gone(work, commands, has_loaded):
    def deliver(record):
        work.write("new/in.txt", record)
        work.run("cd new; tar cf ../land/feed.tar in.txt; gzip -k in.txt; mv in.txt.gz ../land")
        work.run("mv new/in.txt land/part.dat")

    work.run("mkdir new land work; rm in.txt")
    deliver("1|mon\n")
    steps = [f".SYSTEM '{command}';" for command in commands]
    steps += [mload(), GATE] if has_loaded else [GATE, mload()]
    run(work, *steps, code=12)
    open_gate(work)
    deliver("2|tue\n")
    assert_refused(run(work, *steps, code=12), "has changed since a finished command")
    assert work.run("cat in.txt").stdout == "1|mon\n"


def test_late_archive_is_fetched_and_unpacked(work):
    work.run("mkdir land; tar cf late.tar in.txt; rm in.txt")
    steps = [".SYSTEM 'cp land/feed.tar .';", *with_command("tar xf feed.tar")]
    run(work, *steps, code=12)
    work.run("mv late.tar land/feed.tar")
    run(work, *steps)
    assert work.rows("t") == ROWS
