#!/usr/bin/env bash
# A round of iterative labelling: a network's fitted outlines become the truth for the next one.
# MOVIE comes from `extract`, and TEST from `label`. It prints both networks' scores on TEST.
# Usage: relabel.sh NETWORK MOVIE TEST OUT [OPTIONS OF convnet train...]
set -euo pipefail
network=$1 movie=$2 test=$3 out=$4
shift 4

mkdir -p "$out"
cellpheno convnet apply "$movie" --model "$network" | cellpheno ebm clean | cellpheno fit |
    cellpheno label --from-fit -o "$out/labelled.h5"
cellpheno convnet train "$out/labelled.h5" "$@" -o "$out/network.h5"

cellpheno convnet apply "$test" --model "$network" | cellpheno score -o "$out/before.csv"
cellpheno convnet apply "$test" --model "$out/network.h5" | cellpheno score -o "$out/after.csv"
grep three_classes "$out/before.csv" "$out/after.csv"
