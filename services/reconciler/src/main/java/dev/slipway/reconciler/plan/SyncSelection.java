package dev.slipway.reconciler.plan;

import dev.slipway.kube.api.ObjectId;
import java.util.Collection;
import java.util.List;

/**
 * The objects that {@code sync --only} names, as {@code Kind[.group]/[namespace/]name}.
 *
 * @param keys empty for all objects
 */
public record SyncSelection(List<String> keys) {

  public boolean partial() {
    return !keys.isEmpty();
  }

  public boolean includes(ObjectId id) {
    return keys.isEmpty() || keys.stream().anyMatch(key -> names(key, id));
  }

  /** The keys that name none of these objects. */
  public List<String> unmatched(Collection<ObjectId> objects) {
    return keys.stream().filter(key -> objects.stream().noneMatch(id -> names(key, id))).toList();
  }

  private static boolean names(String key, ObjectId id) {
    int slash = key.indexOf('/');
    String kind = key.substring(0, Math.max(0, slash));
    String name = key.substring(slash + 1);
    return (name.equals(id.name()) || name.equals(id.namespace() + "/" + id.name()))
        && (kind.equalsIgnoreCase(id.kind())
            || kind.equalsIgnoreCase(id.kind() + "." + id.group()));
  }
}
