package dev.slipway.bench.peers;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that was measured. It leaves the network namespace as JSON. */
record PeerResults(List<Ceiling> ceilings, List<Entry> entries) {
  record Ceiling(PeerRow row, long nanos) {}

  /** It has a cost or a failure. */
  record Entry(PeerRow row, PeerTool tool, @Nullable RunCost cost, @Nullable String failure) {}
}
