"""A search gives one result, however it is divided, stopped or resumed."""

import contextlib
import json
import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.fronts import bare_model, search, write_text
from support.program import BUILDS, ENVIRONMENT, Program, children


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    model = bare_model(tmp_path_factory.mktemp("model"), "jacobi")
    return [str(model), "--target", "ethernet", "--set=N=60", "--set=T=4", "--effort=0.07"]


@pytest.fixture(scope="module")
def whole(arguments):
    return search(Program(BUILDS["released"]), *arguments, "--jobs", 1)


def workers(process):
    """Yields each worker of a running search once."""
    seen = set()
    while process.poll() is None:
        for worker in {pid for child in children(process.pid) for pid in children(child)} - seen:
            seen.add(worker)
            yield worker
        time.sleep(0.001)


def start(pare, folder, *arguments):
    """In a process group of its own, as a terminal would start it. The result goes to out.json."""
    with open(folder / "out.json", "w") as out:
        return subprocess.Popen(
            [pare.path, "explore", *map(str, arguments), "--json", "--jobs=1"],
            cwd=folder,
            env=ENVIRONMENT,
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )


def result_of(folder):
    return json.loads((folder / "out.json").read_text())["searches"][0]


def test_the_number_of_workers_changes_nothing(released, arguments, whole):
    assert search(released, *arguments, "--jobs", 5) == whole
    assert len(whole["front"]) > 1 and whole["ending"] == "effort"


def test_ctrl_c_keeps_the_front_and_a_second_run_resumes(released, tmp_path, arguments, whole):
    counted = start(released, tmp_path, *arguments)
    job_count = len(list(workers(counted)))
    counted.communicate()

    process = start(released, tmp_path, *arguments, "-o", "front.yaml")
    for number, _ in enumerate(workers(process)):
        if number == job_count - whole["coverage"]["evaluated"] // 2:
            os.killpg(process.pid, signal.SIGINT)
    assert "resume, run it again with --state front.state" in process.communicate()[1]
    stopped = result_of(tmp_path)
    assert (process.returncode, stopped["ending"]) == (3, "interrupted")
    assert stopped["front"] and stopped["coverage"]["evaluated"] < whole["coverage"]["evaluated"]
    released.run("simulate", tmp_path / "front.yaml")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)

    resumed = start(released, tmp_path, *arguments, "--state", "front.state")
    assert len(list(workers(resumed))) < job_count / 2
    resumed.communicate()
    assert result_of(tmp_path) == whole


def test_the_time_limit_is_not_nothing_fits(pare, tmp_path):
    model = bare_model(tmp_path, "jacobi")
    options = ["--target", "can", "--effort", "1000", "--timeout", "3"]
    result = pare.run("explore", model, *options, status=3, cwd=tmp_path)
    assert "cut short by the time limit" in result.stderr and "Nothing" not in result.stdout


def test_workers_that_die_are_recorded(released, tmp_path, arguments):
    process = start(released, tmp_path, *arguments)
    for number, worker in enumerate(workers(process)):
        with contextlib.suppress(ProcessLookupError):
            if number % 4 == 3:
                os.kill(worker, signal.SIGKILL)
    process.communicate()
    found = result_of(tmp_path)
    assert process.returncode == 0 and found["front"] and found["coverage"]["lost_jobs"] > 0
    assert len(found["failures"]) == found["coverage"]["failed"] > 0
    assert all(one["cause"] == "crash" and "schedule:" in one["yaml"] for one in found["failures"])
    lost = [one for one in found["omissions"] if "died" in one["cause"]]
    assert len(lost) == found["coverage"]["lost_jobs"] + 1
    assert all("--max-memory" in one["remedy"] for one in lost)


def test_shards_under_gnu_parallel_merge_into_the_same_front(released, tmp_path, arguments, whole):
    state = ["--state", tmp_path / "a [b]*"]
    shard = [released.path, "explore", *arguments, *state, "--jobs=1", "--shard", "{}/3"]
    parallel = ["parallel", "--plain", "--quote", "--halt", "now,fail=1", *shard, ":::"]
    home = ENVIRONMENT | {"PARALLEL_HOME": str(tmp_path)}
    subprocess.run([*parallel, "1", "3"], check=True, capture_output=True, env=home)
    refused = released.run("explore", *arguments, *state, "--merge", status=2)
    assert "shard 2/3" in refused.stderr and "has not run to its end" in refused.stderr
    subprocess.run([*parallel, "2"], check=True, capture_output=True, env=home)
    assert search(released, *arguments, *state, "--merge") == whole

    shares = [json.loads(path.read_text())["answers"] for path in sorted(state[1].iterdir())]
    by_merge = len(shares[0])
    assert len(shares) == 4 and by_merge < whole["coverage"]["evaluated"]

    # An answer has the work that it took, which decides how many more candidates there is room for.
    search(released, *arguments, "--state", tmp_path / "alone")
    alone = json.loads((tmp_path / "alone" / "shard-1-of-1.json").read_text())["answers"]
    pairs = [(alone[key], share[key]) for share in shares for key in alone.keys() & share.keys()]
    assert len(pairs) >= len(alone) and all(own == other for own, other in pairs)


def test_damaged_or_foreign_state_changes_no_result(pare, tmp_path):
    model = bare_model(tmp_path, "fusion")
    options = [model, "--target", "can", "--set=N=6", "--effort=0.01", "--state", tmp_path]
    first = search(pare, *options)
    saved = tmp_path / "shard-1-of-1.json"
    saved.write_text(saved.read_text().replace("=33", "=11").replace("S 2", "S 9"))
    assert search(pare, *options) == first

    other = pare.run("explore", *options, "--backend", "mpi")
    assert "none of it was used" in other.stderr

    saved.write_text("my notes")
    assert "is not the saved state" in pare.run("explore", *options, status=2).stderr
    assert saved.read_text() == "my notes"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs --target"),
        (["--target=can", "--shard=1/2"], "--shard needs --state"),
        (["--target=can", "--shard=0/2", "--state=s"], "with I from 1 to N"),
        (["--target=can", "--merge", "--state=s"], "no shards to merge"),
        (["--target=can", "--effort=0"], "--effort takes 'all' or a number"),
        (["--target=can", "--csv", "--json"], "--csv cannot go with --json"),
        (["--target=can", "-o", "fusion.yaml"], "would overwrite"),
    ],
)
def test_bad_usage_is_refused(pare, tmp_path, options, message):
    model = bare_model(tmp_path, "fusion")
    assert message in pare.run("explore", model, *options, status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == [model]


def test_no_worker_has_a_limit_on_processor_time(released, tmp_path, arguments):
    process = start(released, tmp_path, *arguments)
    limits = set()
    for worker in workers(process):
        time.sleep(0.002)
        with contextlib.suppress(ProcessLookupError):
            limits.add(resource.prlimit(worker, resource.RLIMIT_CPU))
    process.communicate()
    assert limits == {resource.getrlimit(resource.RLIMIT_CPU)}


@pytest.mark.long
def test_an_integer_program_that_needs_many_cuts_runs_out_of_work(released):
    """isl pivots in place there, and allocates next to nothing."""
    options = ["--target", "can-fd", "--backend", "c", "--effort", "0.01"]
    found = search(released, Path(__file__).with_name("transposed-convolution.yaml"), *options)
    assert found["coverage"]["lost_jobs"] == 0 < found["coverage"]["cut_listings"]
    assert found["front"]


def test_a_space_that_was_not_listed_to_its_end_has_no_share(released, tmp_path):
    bare_model(tmp_path, "cholesky")
    text = "{models: cholesky.yaml, tiles: [], schemes: eager, lccp: off, effort: 0.3,"
    study = write_text(tmp_path, "study.yaml", text + " constraints: {processors: 1}}")
    options = [study, "--target", "can", "--set=N=4"]
    found = search(released, *options)
    assert found["coverage"]["screened"] == found["coverage"]["outlines"]
    (omission,) = found["omissions"]
    assert found["ending"] == "effort" and omission["remedy"] == "raise --effort"
    printed = released.run("explore", *options).stdout
    assert "%" not in printed and all(part in printed for part in omission.values())


def test_a_terminal_shows_progress(released, tmp_path):
    terminal, device = pty.openpty()
    model = bare_model(tmp_path, "jacobi")
    command = [released.path, "explore", model, "--target=can", "--effort=1000", "--timeout=60"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=device, cwd=tmp_path) as run:
        os.close(device)
        shown = b""
        while b"front of" not in shown:
            shown += os.read(terminal, 1000)
        run.kill()
    os.close(terminal)
    assert re.search(rb"\[[# ]{20}\] (listing schedules|screening): \d+ screened", shown)
