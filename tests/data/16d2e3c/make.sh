#!/usr/bin/env bash
# What made the files here, with the program and the module of commit 16d2e3c. They are never made again.
# Each CSV holds the values that the file of its name was saved with. ../record.cpp made game.replay and game.csv.
set -euo pipefail

# The heading, and the rows of the last frame.
last_frame() { awk -F, 'NR == 1 { print; next } $1 != time { time = $1; rows = "" } { rows = rows $0 "\n" } END { printf "%s", rows }' "$1"; }

clatter run spinning.toml --backend cpu --save spinning.clatter --out all.csv
last_frame all.csv >spinning.csv
clatter run grains.toml --backend cpu --save grains.clatter --grains all.csv
last_frame all.csv >grains.csv
rm all.csv
python3 make_pickles.py
