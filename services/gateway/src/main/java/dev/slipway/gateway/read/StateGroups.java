package dev.slipway.gateway.read;

import dev.slipway.model.Attention;
import dev.slipway.model.ResourceKey;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One kind's resources in one namespace, or in all: sorted by name for each state, and counted. */
final class StateGroups {
  private final Map<Attention, NavigableMap<ResourceKey, IndexedResource>> groups =
      new EnumMap<>(Attention.class);
  private final Map<String, ZoneCount> zones = new HashMap<>();
  private int size;
  private long versions;

  void add(IndexedResource item) {
    in(item.attention()).put(item.key(), item);
    count(item, 1);
  }

  void remove(IndexedResource item) {
    in(item.attention()).remove(item.key());
    count(item, -1);
  }

  NavigableMap<ResourceKey, IndexedResource> in(Attention state) {
    return groups.computeIfAbsent(state, unused -> new TreeMap<>(IndexedResource.BY_NAME));
  }

  int size() {
    return size;
  }

  /** The sum of the resources' versions. */
  long versions() {
    return versions;
  }

  Collection<ZoneCount> zones() {
    return zones.values();
  }

  private void count(IndexedResource item, int step) {
    size += step;
    versions += step * item.version();
    if (item.isHost()) {
      boolean failed = item.attention() == Attention.FAILED;
      ZoneCount change =
          new ZoneCount(item.zone(), step, item.free() ? step : 0, failed ? step : 0);
      if (zones.merge(item.zone(), change, ZoneCount::plus).total() == 0) {
        zones.remove(item.zone());
      }
    }
  }
}
