"""Runs the real programs against real engines. See tests/README.md."""
