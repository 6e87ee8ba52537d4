"""The report's tables and figures for benchmarks, curves and wug tests."""
