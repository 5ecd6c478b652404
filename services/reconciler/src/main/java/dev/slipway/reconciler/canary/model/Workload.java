package dev.slipway.reconciler.canary.model;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.reconciler.plan.Plan;
import java.util.List;

/**
 * A stable Deployment that has a canary.
 *
 * @param size its replicas when the attempt began, or those of the revision that was promoted
 * @param routed whether the HTTPRoute splits its traffic, and not the count of Pods
 * @param shrinks whether the source sets its replicas, so that a step may lower them
 * @param restartsFor the changed config, if that is all that changed: no Pod would restart for it
 */
public record Workload(
    ObjectId id, int size, boolean routed, boolean shrinks, List<ObjectId> restartsFor) {
  public static final ResourceType TYPE =
      new ResourceType("apps/v1", "Deployment", "deployments", true);

  /** With the replicas that a plan declares for it. */
  Workload sizedBy(Plan plan) {
    int declared =
        plan.object(id).map(item -> Declared.read(item).at("/spec/replicas").asInt(1)).orElse(size);
    return new Workload(id, declared, routed, shrinks, restartsFor);
  }

  static boolean isOne(ObjectId id) {
    return id.group().equals("apps") && id.kind().equals(TYPE.kind());
  }

  /** The Deployments of a plan. */
  public static List<Plan.Item> in(Plan plan) {
    return plan.items().stream().filter(item -> isOne(item.id())).toList();
  }
}
