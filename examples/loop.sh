#!/usr/bin/env bash
# Each folder of frames under MOVIES, to a fitted file under OUT, and then one table of events.
# Usage: loop.sh MOVIES OUT [OPTIONS OF extract...]
set -euo pipefail
movies=$1 out=$2
shift 2

mkdir -p "$out"
for folder in "$movies"/*/; do
    cellpheno extract "$folder" "$@" |
        cellpheno convnet apply |
        cellpheno ebm clean |
        cellpheno fit -o "$out/$(basename "$folder").h5"
done
cellpheno measure "$out"/*.h5 --table events -o "$out/events.csv"
