package dev.slipway.reconciler.prune;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.reconciler.plan.SyncPlan;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The Namespaces and CRDs that must not be pruned, because they hold an object that stays. */
public final class NamespacesAndCrdsInUse {
  private final Set<String> namespaces = new HashSet<>();
  private final Set<String> definitions = new HashSet<>();

  /**
   * @param plan null if the Application itself is going
   * @param claims what the other Applications declare
   */
  public NamespacesAndCrdsInUse(
      @Nullable SyncPlan plan, String targetNamespace, Collection<Set<ObjectId>> claims) {
    namespaces.add(targetNamespace);
    if (plan != null) {
      plan.ids().forEach(id -> namespaces.add(id.namespace()));
    }
    claims.forEach(declared -> declared.forEach(id -> namespaces.add(id.namespace())));
  }

  /** Notes an undeclared object that asks never to be deleted. */
  public void keep(ObjectId id, ResourceType type) {
    namespaces.add(id.namespace());
    definitions.add(type.plural() + "." + id.group());
  }

  public boolean mustStay(ObjectId id) {
    return (id.isNamespace() && namespaces.contains(id.name()))
        || (id.isDefinition() && definitions.contains(id.name()));
  }
}
