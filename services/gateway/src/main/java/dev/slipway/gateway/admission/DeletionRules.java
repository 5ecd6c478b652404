package dev.slipway.gateway.admission;

import static java.util.stream.Collectors.toMap;

import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rules for which resources may be deleted. */
final class DeletionRules {
  private DeletionRules() {}

  /**
   * Refuses a user's delete of what Slipway manages, and any that deletionProtection forbids.
   *
   * @param cluster the stored Cluster and Machines of the target's cluster
   */
  static void check(Desired target, List<Desired> cluster, Channel channel) {
    if (!channel.internal()) {
      Optional<OwnerReference> owner = target.metadata().ownerReferences().stream().findFirst();
      if (owner.isPresent()) {
        String instead =
            target.kind().equals(Kinds.MACHINE.name())
                ? "use slipway replace or slipway scale, or delete the pool"
                : "delete that instead";
        throw Refusal.forbidden(
            "%s belongs to %s %s; %s"
                .formatted(describe(target), owner.get().kind(), owner.get().name(), instead));
      }
      if (Kinds.named(target.kind()).orElseThrow().author() == Kind.Author.SLIPWAY) {
        throw Refusal.forbidden("only Slipway deletes a " + target.kind());
      }
    }
    Optional<Desired> protectedCluster =
        cluster.stream()
            .filter(
                member ->
                    member.kind().equals(Kinds.CLUSTER.name())
                        && Kinds.CLUSTER.readSpec(member.spec()).deletionProtection())
            .findFirst();
    if (protectedCluster.isEmpty() || target.metadata().deleting()) {
      return;
    }
    String advice =
        "set spec.deletionProtection: false on " + describe(protectedCluster.get()) + " first";
    if (protectedCluster.get().key().equals(target.key())) {
      throw Refusal.conflict(describe(target) + " is protected from deletion; " + advice);
    }
    if (isRemainingControlPlane(target)
        && cluster.stream().filter(DeletionRules::isRemainingControlPlane).count() == 1) {
      throw Refusal.conflict(
          describe(target) + " is the last control plane of a protected Cluster; " + advice);
    }
  }

  /** Refuses to delete a template while a pool that is not being deleted names it. */
  static void checkTemplateUnused(Desired template, List<Desired> pools) {
    for (Desired pool : pools) {
      if (!pool.metadata().deleting()
          && Kinds.MACHINE_POOL
              .readSpec(pool.spec())
              .templates()
              .contains(template.metadata().name())) {
        throw Refusal.conflict(
            "%s is named by %s; point that at another template, or delete it first"
                .formatted(describe(template), describe(pool)));
      }
    }
  }

  /**
   * Refuses a delete until a pool's "keep the disks" has reached its members. A Machine that is
   * being deleted gets no more updates, so its disks would be wiped.
   *
   * @param subtree all that the delete would mark
   */
  static void checkDisksAreSafe(List<Desired> subtree) {
    Map<String, MachinePoolSpec> pools =
        subtree.stream()
            .filter(each -> each.kind().equals(Kinds.MACHINE_POOL.name()))
            .collect(
                toMap(
                    pool -> pool.metadata().name(),
                    pool -> Kinds.MACHINE_POOL.readSpec(pool.spec())));
    for (Desired member : subtree) {
      String owner = member.metadata().labels().getOrDefault(MachinePoolSpec.POOL_LABEL, "");
      MachinePoolSpec pool = pools.get(owner);
      if (pool == null
          || !member.kind().equals(Kinds.MACHINE.name())
          || member.metadata().deleting()
          || !pool.sparesDisksOf(member.metadata().name())) {
        continue;
      }
      PoolMembership membership = Kinds.MACHINE.readSpec(member.spec()).membership();
      if (membership != null
          && (!membership.care().keepsDisks() || membership.care().eraseDisks())) {
        throw Refusal.conflict(
            "MachinePool %s has yet to tell %s to keep its disks; try again in a moment, and check that the pool is not suspended"
                .formatted(owner, describe(member)));
      }
    }
  }

  /**
   * Whether a dependent is deleted along with its parent, rather than after it. Releasing a claim
   * wipes its host, so that must wait until the Machine has been drained and has left etcd.
   */
  static boolean goesWithItsParent(Desired dependent) {
    return !dependent.kind().equals(Kinds.HOST_CLAIM.name());
  }

  private static boolean isRemainingControlPlane(Desired member) {
    return member.kind().equals(Kinds.MACHINE.name())
        && !member.metadata().deleting()
        && Kinds.MACHINE.readSpec(member.spec()).role() == MachineSpec.Role.CONTROLPLANE;
  }

  private static String describe(Desired resource) {
    return resource.kind() + " " + resource.metadata().name();
  }
}
