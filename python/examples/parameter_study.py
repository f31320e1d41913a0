"""How far does the tower move when a block is pulled, by level and by speed? Dask spreads the trials over workers.

python parameter_study.py                         on this machine's cores
python parameter_study.py --scheduler ADDRESS     on a cluster whose workers have the same release of Clatter
python parameter_study.py --serial                with no Dask; the output is the same to the bit
"""

import argparse
import copy
import itertools

import numpy as np
from distributed import Client

import clatter

LEVELS = (2, 8, 14)
SPEEDS = (0.05, 0.2, 0.8)


def trial(settled: clatter.World, level: int, speed: float) -> str:
    world = copy.copy(settled)  # trials on one worker share what they are sent
    block = f"block-{level}-1"
    others = np.array(world.names()) != block
    before = world.states().position
    world.drive(block, clatter.Pull((speed, 0, 0)))
    world.step(round(0.08 / speed / clatter.STEP_SECONDS))
    moved = np.linalg.norm(world.states().position - before, axis=1)[others].max()
    return f"{level},{speed},{moved},{world.hash():016x}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scheduler", help="the address of a Dask scheduler")
    parser.add_argument("--serial", action="store_true")
    arguments = parser.parse_args()

    settled = clatter.World(clatter.load_scene("jenga-game"), threads=1)
    settled.step(30)
    cases = list(itertools.product(LEVELS, SPEEDS))
    if arguments.serial:
        rows = [trial(settled, *case) for case in cases]
    else:
        with Client(arguments.scheduler) if arguments.scheduler else Client(dashboard_address=None) as client:
            sent = client.scatter(settled, broadcast=True, hash=False)
            rows = client.gather([client.submit(trial, sent, *case) for case in cases])
    print("level,speed,moved,hash", *rows, sep="\n")


if __name__ == "__main__":
    main()
