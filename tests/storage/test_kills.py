import os
import subprocess
import sys


def test_a_kill_while_creating_claiming_storing_or_planning_loses_nothing(tmp_path, pytestconfig):
    done = subprocess.run(
        [sys.executable, "-m", "tests.storage.killed_at_statement", tmp_path, "36"],
        cwd=pytestconfig.rootpath,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "36\n", done.stderr
