"""Scripts that measure speed, memory and quality. docs/benchmarks.md has their figures."""
