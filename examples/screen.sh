#!/usr/bin/env bash
# A small simulated screen: six controls, and three embryos of each of two genes.
# Usage: screen.sh OUT [OPTIONS OF simulate...]
set -euo pipefail
out=$1
shift

mkdir -p "$out/movies"
echo "movie,gene,control" >"$out/samples.csv"
seed=0
while read -r gene control scenario count; do
    for _ in $(seq "$count"); do
        seed=$((seed + 1))
        cellpheno simulate --scenario "$scenario" --seed "$seed" "$@" -o "$out/movies/e$seed.h5"
        echo "e$seed,$gene,$control" >>"$out/samples.csv"
    done
done <<'GENES'
L4440 yes wild_type 6
par-2 no par_2 3
cyk-4 no failed_cytokinesis 3
GENES

cellpheno run "$out"/movies/*.h5 --samples "$out/samples.csv" -o "$out/results"
cellpheno screen "$out/results" --samples "$out/samples.csv"
