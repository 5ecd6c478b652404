package dev.slipway.talos.machine;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.model.Brief;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.node.LocalVolumes;
import dev.slipway.talos.node.NodeIdentity;
import dev.slipway.talos.node.NodeView;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Whether a node may be wiped unasked, for its removal or for a new image. */
final class WipeCheck {
  private static final int NAMES_SHOWN = 5;
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

  /**
   * What the cluster says of the node.
   *
   * @param missing it runs and has had a Node, and that is gone
   * @param volumes those whose data is on it alone
   */
  record Observation(String node, boolean missing, List<String> volumes) {}

  /** The wipe waits until its cause has gone, or the plan is approved. */
  record Held(String reason, HeldPlan plan, String remedy) {}

  private WipeCheck() {}

  static Optional<Held> decide(Observation seen) {
    List<String> items = new ArrayList<>();
    seen.volumes().forEach(volume -> items.add("Erase " + volume));
    if (seen.missing()) {
      items.add("Wipe " + seen.node() + " with no drain");
    }
    if (!seen.volumes().isEmpty()) {
      String summary =
          "Wiping Node %s would erase the local volumes of %s"
              .formatted(seen.node(), Brief.list(seen.volumes(), NAMES_SHOWN));
      return Optional.of(
          new Held(
              MachineStatus.VOLUMES_AT_RISK,
              HeldPlan.of(summary, items),
              "Move the data, and delete the claims and their volumes."));
    }
    String summary =
        "The node still runs, but its Node " + seen.node() + " is gone, so it cannot be drained";
    return seen.missing()
        ? Optional.of(
            new Held(
                MachineStatus.NODE_NOT_FOUND,
                HeldPlan.of(summary, items),
                "Restart its kubelet, which registers the Node again."))
        : Optional.empty();
  }

  /** It reads from the API server, since a cache may lack the newest volume. */
  static Observation observe(
      KubernetesClient client, List<Node> nodes, NodeIdentity identity, BooleanSupplier answers) {
    Optional<String> found =
        identity.among(nodes.stream().map(NodeView::of).toList()).map(NodeView::name);
    String name = found.orElse(identity.hostname());
    return new Observation(
        name,
        found.isEmpty() && identity.registered() && answers.getAsBoolean(),
        found.isPresent() || identity.registered()
            ? LocalVolumes.read(client, name, nodes)
            : List.of());
  }

  /** Empty if the wipe may go ahead. */
  static Optional<Report> objection(Run<MachineSpec, MachineStatus> run, Observation seen) {
    return decide(seen)
        .filter(held -> !run.approved(held.plan()))
        .map(
            held ->
                Report.waiting(
                        run.metadata().deleting() ? Status.DELETING : Maintenance.PHASE,
                        held.reason(),
                        held.plan().summary(),
                        held.remedy()
                            + " To wipe it as it is: slipway approve machine "
                            + run.key().name())
                    .holding(held.plan())
                    .recheckAfter(LOOK_AGAIN));
  }
}
