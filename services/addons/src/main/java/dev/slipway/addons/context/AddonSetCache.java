package dev.slipway.addons.context;

import dev.slipway.common.table.ClusterId;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.Metadata;
import dev.slipway.process.TaskHandle;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** What one AddonSet keeps in memory between its runs. One run uses it at a time. */
public final class AddonSetCache {
  /** The name of the management cluster's view. No workload cluster's name has a space in it. */
  static final String MANAGEMENT = "management cluster";

  public final String setUid;

  /** Downloads and renderings that are started with this handle are cancelled with the set. */
  public final TaskHandle tasks;

  final String cluster;
  private final Map<String, Object> values = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  public AddonSetCache(Metadata set, ClusterId cluster) {
    this.setUid = set.uid();
    this.tasks = new TaskHandle(set.namespace());
    this.cluster = cluster.toString();
  }

  /** A value that is costly to make. It is kept for as long as every run asks for it. */
  public <T> T get(String name, Class<T> type, Supplier<T> make) {
    used.add(name);
    return type.cast(values.computeIfAbsent(name, unused -> make.get()));
  }

  public void discard(String name) {
    values.remove(name);
  }

  /** Ends the set's watches, downloads and renderings. */
  public void release(ClusterViews views) {
    tasks.close();
    views.leave(cluster, setUid);
    views.leave(MANAGEMENT, setUid);
  }

  void dropUnused() {
    values.keySet().retainAll(used);
    used.clear();
  }
}
