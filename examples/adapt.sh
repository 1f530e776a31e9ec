#!/usr/bin/env bash
# Adapt the bundled network to a few frames outlined in ImageJ, and analyse the movie with it.
# Usage: adapt.sh MOVIE ROISET OUT [OPTIONS OF convnet train...]
set -euo pipefail
movie=$1 rois=$2 out=$3
shift 3

mkdir -p "$out"
cellpheno extract "$movie" | cellpheno label --rois "$rois" -o "$out/labelled.h5"
cellpheno convnet train "$out/labelled.h5" --init default "$@" -o "$out/network.h5"
cellpheno run "$movie" --model "$out/network.h5" -o "$out/results"
