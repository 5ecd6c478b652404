package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Whether a node may be wiped without approval, for its removal or for a new image. */
public final class WipeCheck {
  private static final int NAMES_SHOWN = 5;
  private static final Duration RECHECK = Duration.ofSeconds(5);

  /** The wipe waits until its cause has gone, or the plan is approved. */
  public record Held(MachineReason reason, HeldPlan plan) {}

  private WipeCheck() {}

  /**
   * Empty if the wipe loses nothing.
   *
   * @param missing it runs and has had a Node, and that is gone
   * @param data what would go with its disks
   */
  public static Optional<Held> decide(String node, boolean missing, List<String> data) {
    List<String> erased = data.stream().map(volume -> "Erase " + volume).toList();
    List<String> items = new ArrayList<>(erased);
    if (missing) {
      items.add("Wipe " + node + " with no drain");
    }
    if (!data.isEmpty()) {
      String summary =
          "Wiping Node %s would erase the local volumes of %s"
              .formatted(node, Excerpts.list(data, NAMES_SHOWN));
      return Optional.of(
          new Held(MachineReason.VOLUMES_AT_RISK, HeldPlan.of(summary, items, erased::contains)));
    }
    String summary =
        "The node still runs, but its Node " + node + " is gone, so it cannot be drained";
    return missing
        ? Optional.of(new Held(MachineReason.NODE_NOT_FOUND, HeldPlan.of(summary, items)))
        : Optional.empty();
  }

  /** What must be approved before an existing node is drained, taken out of etcd or reset. */
  public static HeldPlan resetOf(Snapshot<MachineSpec, MachineStatus> machine) {
    String node = "the existing node at " + requireNonNull(machine.spec().existing()).address();
    return HeldPlan.of(
            "Deleting the Machine would take "
                + node
                + " out of its cluster, wipe its system disk and power it off",
            List.of("Reset " + node),
            item -> true)
        .boundTo(machine.metadata().uid());
  }

  /** Continues with {@code clear} if the wipe loses no data, or that loss is approved. */
  static NodeDecision guard(
      NodeObservation seen, Function<Report, NodeDecision> held, Supplier<NodeDecision> clear) {
    MachineState state = seen.state();
    if (seen.lacks(Scope.STORAGE)) {
      return new Inspect(state, Scope.STORAGE);
    }
    NodeInspection found = seen.inspected();
    if (!found.kubernetesAnswers()) {
      return new Wait(
          state,
          seen.awaitingKubernetes(
              "The node is not wiped while the Kubernetes API does not say what it holds"));
    }
    boolean runs = found.talos() != null || !seen.hasSecrets();
    boolean missing = runs && found.node() == null && state.status().nodeName() != null;
    Held loss = decide(state.hostname(), missing, found.data()).orElse(null);
    if (loss == null || !seen.ownsDisk() || loss.plan().digest().equals(seen.approved())) {
      return clear.get();
    }
    Obstacle why = loss.reason().because(loss.plan().summary(), seen.machine().name());
    return held.apply(seen.waiting(why).holding(loss.plan()).recheckAfter(RECHECK));
  }
}
