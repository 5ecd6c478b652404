package dev.slipway.common.table;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The content of each {@link Index} that has been used. */
final class Indexes {
  private final ResourceCache cache;
  private final Map<Index<?, ?>, Map<ResourceKey, Set<String>>> valuesOf = new HashMap<>();
  private final Map<Index.Entry, Set<ResourceKey>> keysOf = new HashMap<>();

  Indexes(ResourceCache cache) {
    this.cache = cache;
  }

  synchronized Set<ResourceKey> keys(Index<?, ?> index, String value) {
    if (valuesOf.putIfAbsent(index, new HashMap<>()) == null) {
      cache.desired().keys().forEach(this::update);
    }
    return Set.copyOf(keysOf.getOrDefault(new Index.Entry(index, value), Set.of()));
  }

  /** Call after a change. Returns the entries that listed the resource before, or list it now. */
  synchronized Set<Index.Entry> update(ResourceKey key) {
    Set<Index.Entry> touched = new HashSet<>();
    valuesOf.forEach(
        (index, listed) -> {
          if (index.kind().name().equals(key.kind())) {
            Set<String> now = currentValues(index, key);
            Set<String> before = now.isEmpty() ? listed.remove(key) : listed.put(key, now);
            for (String value : requireNonNullElse(before, Set.<String>of())) {
              Index.Entry entry = new Index.Entry(index, value);
              keysOf.computeIfPresent(
                  entry, (unused, keys) -> keys.remove(key) && keys.isEmpty() ? null : keys);
              touched.add(entry);
            }
            for (String value : now) {
              Index.Entry entry = new Index.Entry(index, value);
              keysOf.computeIfAbsent(entry, unused -> new HashSet<>()).add(key);
              touched.add(entry);
            }
          }
        });
    return touched;
  }

  private <S extends Spec, D> Set<String> currentValues(Index<S, D> index, ResourceKey key) {
    return cache
        .find(index.kind(), key.namespace(), key.name())
        .map(index.values())
        .orElse(Set.of());
  }
}
