package dev.slipway.addons.set;

import dev.slipway.process.TaskHandle;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** What one AddonSet has in memory between its passes. One pass uses it at a time. */
final class SetMemory {
  /** The name of the management cluster's view. No workload cluster's has a space in it. */
  static final String MANAGEMENT = "management cluster";

  final String setUid;
  final String cluster;
  final TaskHandle interest;
  private final Map<String, Object> kept = new HashMap<>();
  private final Set<String> asked = new HashSet<>();

  SetMemory(String setUid, String cluster, TaskHandle interest) {
    this.interest = interest;
    this.setUid = setUid;
    this.cluster = cluster;
  }

  <T> T keep(String name, Class<T> type, Supplier<T> make) {
    asked.add(name);
    return type.cast(kept.computeIfAbsent(name, unused -> make.get()));
  }

  void discard(String name) {
    kept.remove(name);
  }

  /** Drops what this pass has not asked for. */
  void endPass() {
    kept.keySet().retainAll(asked);
    asked.clear();
  }
}
