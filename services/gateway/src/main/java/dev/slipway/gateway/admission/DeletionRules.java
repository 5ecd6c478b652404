package dev.slipway.gateway.admission;

import dev.slipway.gateway.Refusal;
import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.admission.Door;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import java.util.List;
import java.util.Optional;

/** Who may delete what. */
final class DeletionRules {
  private DeletionRules() {}

  /**
   * Refuses a delete that the door may not ask for, or that a Cluster is protected from.
   *
   * @param cluster the stored Cluster and Machines of the target's cluster
   */
  static void check(Desired target, List<Desired> cluster, Door door) {
    if (!door.internal()) {
      Optional<OwnerReference> owner = target.metadata().ownerReferences().stream().findFirst();
      if (owner.isPresent()) {
        throw Refusal.forbidden(
            describe(target)
                + " belongs to "
                + owner.get().kind()
                + " "
                + owner.get().name()
                + "; delete that instead");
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
