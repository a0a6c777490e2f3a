"""Benchmarks of speed and of quality. `make bench` runs both; `python -m bench --help` has the options."""
