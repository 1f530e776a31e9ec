#!/usr/bin/env bash
# Learn from a labelled EM stack, and find the neurites of another. In MASKS, 0 is the membrane.
# Usage: volume.sh STACK MASKS OTHER_STACK OUT [OPTIONS OF convnet train...]
set -euo pipefail
stack=$1 masks=$2 other=$3 out=$4
shift 4

mkdir -p "$out"
cellpheno extract "$stack" --axes ZYX |
  cellpheno label --masks "$masks" --scheme inout -o "$out/train.h5"
cellpheno convnet train "$out/train.h5" --arch unet3d "$@" -o "$out/model.h5"
cellpheno extract "$other" --axes ZYX | cellpheno convnet apply --model "$out/model.h5" |
  cellpheno segment -o "$out/neurites.h5"
cellpheno export "$out/neurites.h5" --what objects -o "$out/neurites.tif"
