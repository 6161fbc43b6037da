"""Other people's learners, which `benchmarks.learning` sets beside gridseq."""
