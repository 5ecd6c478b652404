package dev.slipway.bench;

/** Something that is measured against a baseline and a target. */
public interface Benchmark {
  /** What {@code make bench ONLY=} takes. */
  String name();

  /** Adds a row to the table for each measure. It stops whatever it starts, also on failure. */
  void run(Settings settings, Table table) throws Exception;
}
