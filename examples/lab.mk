# movies/*.tif to results/embryos.csv. It redoes only what is out of date, and is safe under -j.
# Usage: make -f lab.mk -j 4 EXTRACT='--pixel-size 0.16 --interval 10'
SHELL := bash
.SHELLFLAGS := -o pipefail -c
.DELETE_ON_ERROR:

EXTRACT ?=
FITS := $(patsubst movies/%.tif,results/%.h5,$(wildcard movies/*.tif))

# The folder is listed so that the table is also remade when a movie is taken out of it.
results/embryos.csv: $(FITS) movies
	cellpheno measure $(FITS) -o $@

results/%.h5: movies/%.tif | results
	cellpheno extract $< $(EXTRACT) | cellpheno convnet apply --threads 1 | \
	    cellpheno ebm clean --threads 1 | cellpheno fit --threads 1 -o $@

results:
	mkdir -p $@
