package dev.slipway.kube.watch;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The first few changed objects of each owner. The lock of its watch guards it. */
final class RecentChanges {
  private static final int MAX_PER_OWNER = 32;

  private final Map<String, Set<ObjectId>> byOwner = new HashMap<>();

  void add(String ownerUid, ObjectId id) {
    Set<ObjectId> changed = byOwner.computeIfAbsent(ownerUid, unused -> new HashSet<>());
    if (changed.size() < MAX_PER_OWNER) {
      changed.add(id);
    }
  }

  Set<ObjectId> take(String ownerUid) {
    return requireNonNullElse(byOwner.remove(ownerUid), Set.of());
  }
}
