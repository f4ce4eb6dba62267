"""Benchmarks of callscope beside its peers. `make bench` runs them."""
