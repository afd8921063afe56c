"""Times each feature beside its peers. Run `python -m benchmarks`."""
