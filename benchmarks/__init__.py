"""The measurements behind docs/results.md and docs/performance.md. Each module runs with `python -m`."""
