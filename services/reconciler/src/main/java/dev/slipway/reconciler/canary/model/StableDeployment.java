package dev.slipway.reconciler.canary.model;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.reconciler.plan.SyncPlan;
import java.util.List;

/**
 * A stable Deployment that has a canary.
 *
 * @param size its replicas when the attempt began, or those of the revision that was promoted
 * @param routed whether the HTTPRoute splits its traffic, and not the count of Pods
 * @param shrinks whether the source sets its replicas, so that a step may lower them
 * @param restartsFor the changed config, if nothing else changed: its Pods must then be restarted
 */
public record StableDeployment(
    ObjectId id, int size, boolean routed, boolean shrinks, List<ObjectId> restartsFor) {
  public static final ResourceType TYPE =
      new ResourceType("apps/v1", "Deployment", "deployments", true);

  /** A copy with the replica count that a plan declares. */
  StableDeployment sizedBy(SyncPlan plan) {
    int declared =
        plan.object(id)
            .map(item -> ManifestTrees.read(item).at("/spec/replicas").asInt(1))
            .orElse(size);
    return new StableDeployment(id, declared, routed, shrinks, restartsFor);
  }

  static boolean isOne(ObjectId id) {
    return id.group().equals("apps") && id.kind().equals(TYPE.kind());
  }

  /** The Deployments of a plan. */
  public static List<SyncPlan.Item> in(SyncPlan plan) {
    return plan.items().stream().filter(item -> isOne(item.id())).toList();
  }
}
