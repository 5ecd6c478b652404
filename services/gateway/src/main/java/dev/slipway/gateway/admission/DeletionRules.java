package dev.slipway.gateway.admission;

import static java.util.stream.Collectors.toMap;

import dev.slipway.gateway.Refusal;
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

/** Who may delete what. */
final class DeletionRules {
  private DeletionRules() {}

  /**
   * Refuses a delete that the door may not ask for, or that a Cluster is protected from.
   *
   * @param cluster the stored Cluster and Machines of the target's cluster
   */
  static void check(Desired target, List<Desired> cluster, Channel door) {
    if (!door.internal()) {
      Optional<OwnerReference> owner = target.metadata().ownerReferences().stream().findFirst();
      if (owner.isPresent()) {
        throw Refusal.forbidden(
            describe(target)
                + " belongs to "
                + owner.get().kind()
                + " "
                + owner.get().name()
                + (target.kind().equals(Kinds.MACHINE.name())
                    ? "; use slipway replace or slipway scale, or delete the pool"
                    : "; delete that instead"));
      }
      if (Kinds.named(target.kind()).orElseThrow().author() == Kind.Author.SLIPWAY) {
        throw Refusal.forbidden("only Slipway deletes a " + target.kind());
      }
    }
    Optional<Desired> guarded =
        cluster.stream()
            .filter(
                member ->
                    member.kind().equals(Kinds.CLUSTER.name())
                        && Kinds.CLUSTER.readSpec(member.spec()).deletionProtection())
            .findFirst();
    if (guarded.isEmpty() || target.metadata().deleting()) {
      return;
    }
    String advice = "set spec.deletionProtection: false on " + describe(guarded.get()) + " first";
    if (guarded.get().key().equals(target.key())) {
      throw Refusal.conflict(describe(target) + " is protected from deletion; " + advice);
    }
    if (isLivingControlPlane(target)
        && cluster.stream().filter(DeletionRules::isLivingControlPlane).count() == 1) {
      throw Refusal.conflict(
          describe(target) + " is the last control plane of a protected Cluster; " + advice);
    }
  }

  /** Refuses the delete of a template that one of these pools, which is to stay, still names. */
  static void checkUnnamed(Desired template, List<Desired> pools) {
    for (Desired pool : pools) {
      if (!pool.metadata().deleting()
          && Kinds.MACHINE_POOL
              .readSpec(pool.spec())
              .templates()
              .contains(template.metadata().name())) {
        throw Refusal.conflict(
            describe(template)
                + " is named by "
                + describe(pool)
                + "; point that at another template, or delete it first");
      }
    }
  }

  /**
   * A Machine that is being deleted hears no more from its pool. So a delete that comes right after
   * a change of the pool's disks must not overtake that change.
   *
   * @param family all that the delete would mark
   */
  static void checkDisksAreSafe(List<Desired> family) {
    Map<String, MachinePoolSpec> pools =
        family.stream()
            .filter(each -> each.kind().equals(Kinds.MACHINE_POOL.name()))
            .collect(
                toMap(
                    pool -> pool.metadata().name(),
                    pool -> Kinds.MACHINE_POOL.readSpec(pool.spec())));
    for (Desired member : family) {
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
            "MachinePool "
                + owner
                + " has yet to tell "
                + describe(member)
                + " to keep its disks; try again in a moment, and check that the pool is not suspended");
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

  private static boolean isLivingControlPlane(Desired member) {
    return member.kind().equals(Kinds.MACHINE.name())
        && !member.metadata().deleting()
        && Kinds.MACHINE.readSpec(member.spec()).role() == MachineSpec.Role.CONTROLPLANE;
  }

  private static String describe(Desired resource) {
    return resource.kind() + " " + resource.metadata().name();
  }
}
