package dev.slipway.kube.watch;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The first few objects of each owner that have changed. Its watch guards it. */
final class RecentChanges {
  private static final int MOST_OF_ONE_OWNER = 32;

  private final Map<String, Set<ObjectId>> byOwner = new HashMap<>();

  void add(String ownerUid, ObjectId id) {
    Set<ObjectId> changed = byOwner.computeIfAbsent(ownerUid, unused -> new HashSet<>());
    if (changed.size() < MOST_OF_ONE_OWNER) {
      changed.add(id);
    }
  }

  Set<ObjectId> take(String ownerUid) {
    return requireNonNullElse(byOwner.remove(ownerUid), Set.of());
  }
}
