package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.talos.change.DisruptionBudget;
import dev.slipway.talos.status.MachineReason;
import java.util.List;
import java.util.Optional;

/**
 * How a Machine asks its Cluster for a turn of the {@link DisruptionBudget}, and learns that it has
 * one.
 */
public final class DisruptionTurns {
  private DisruptionTurns() {}

  /** Asks for a turn, or goes on asking. */
  static MachineState ask(NodeObservation seen, Step step, boolean takesDown) {
    String ticket =
        seen.machine()
            .details()
            .filter(
                last -> !seen.state().turnEnded() && ticketStillValid(seen, last, step, takesDown))
            .map(MachineStatus::pending)
            .map(Pending::ticket)
            .orElse(seen.freshTicket());
    return seen.state().withPending(new Pending(step, takesDown, ticket, false));
  }

  static boolean granted(NodeObservation seen, MachineState asking) {
    Pending pending = asking.status().pending();
    return pending != null
        && of(seen.cluster(), seen.machine().name())
            .filter(turn -> turn.ticket().equals(pending.ticket()))
            .isPresent();
  }

  /** Says that the step is still to come, and leaves the turn to others. */
  static MachineState yieldTurn(MachineState state, Step step, boolean takesDown) {
    return state.withPending(new Pending(step, takesDown, null, false));
  }

  public static Optional<ClusterStatus.Turn> of(
      Snapshot<ClusterSpec, ClusterStatus> cluster, String machine) {
    return turns(cluster).stream().filter(turn -> turn.machine().equals(machine)).findFirst();
  }

  /** Whether others have turns, and this Machine has none. */
  static boolean anotherActs(NodeObservation seen) {
    return !turns(seen.cluster()).isEmpty() && of(seen.cluster(), seen.machine().name()).isEmpty();
  }

  static boolean hasAsked(NodeObservation seen) {
    return seen.machine().details().map(MachineStatus::pending).map(Pending::ticket).isPresent();
  }

  public static boolean suspended(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return cluster.status().suspended();
  }

  static Report waiting(NodeObservation seen, String purpose) {
    String cluster = seen.cluster().name();
    if (suspended(seen.cluster())) {
      return seen.waiting(
          MachineReason.CLUSTER_SUSPENDED.because(
              "Waiting to " + purpose + ": the Cluster is suspended", cluster));
    }
    String why =
        seen.cluster().details().map(ClusterStatus::othersWait).map(text -> ": " + text).orElse("");
    return seen.waiting(
        MachineReason.WAITING_FOR_TURN.because("Waiting to " + purpose + why, cluster));
  }

  /**
   * A turn is granted for one step. Another step needs a new ticket, unless a change is under way.
   */
  private static boolean ticketStillValid(
      NodeObservation seen, MachineStatus last, Step step, boolean takesDown) {
    Pending pending = last.pending();
    if (pending == null) {
      return false;
    }
    if (step == Step.REMOVAL) {
      return pending.takesDown() || !takesDown;
    }
    boolean ordered = step == Step.RESTART || step == Step.REIMAGE;
    return seen.state().operation() != null
        || (ordered && seen.state().outage() != null)
        || (pending.step() == step
            && pending.takesDown() == takesDown
            && last.clusterGeneration() == seen.cluster().metadata().generation());
  }

  private static List<ClusterStatus.Turn> turns(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return cluster.details().map(ClusterStatus::turns).orElse(List.of());
  }
}
