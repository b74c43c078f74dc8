"""Python's side of the worker. The checks, audits and timers are in C++, and see a callable as one more
variant."""
