import subprocess
import sys
from pathlib import Path

from distributed import LocalCluster

STUDY = Path(__file__).parents[1] / "examples/parameter_study.py"


def study(*options):
    return subprocess.check_output([sys.executable, STUDY, *options], text=True)


def test_a_study_on_workers_equals_the_serial_one_to_the_bit():
    serial = study("--serial")
    assert len({row.split(",")[3] for row in serial.splitlines()[1:]}) == 9
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert study("--scheduler", cluster.scheduler_address) == serial
    assert study() == serial
