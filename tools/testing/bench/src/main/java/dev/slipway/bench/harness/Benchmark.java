package dev.slipway.bench.harness;

/** One benchmark: it measures Slipway against a baseline and a target. */
public interface Benchmark {
  /** The name for {@code make bench ONLY=}. */
  String name();

  /** Adds a row to the table for each measure. It stops whatever it starts, also on failure. */
  void run(BenchSettings settings, ResultTable table) throws Exception;
}
