"""Speed, memory and quality beside peers. docs/benchmarks.md gives the method and figures."""
