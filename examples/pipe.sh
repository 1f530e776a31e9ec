#!/usr/bin/env bash
# One movie through every stage, to its row of the embryos table.
# Usage: pipe.sh MOVIE [OPTIONS OF extract...]
set -euo pipefail

cellpheno extract "$@" |
    cellpheno preprocess |
    cellpheno convnet apply |
    cellpheno ebm clean |
    cellpheno fit |
    cellpheno measure
