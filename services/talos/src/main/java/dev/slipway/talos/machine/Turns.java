package dev.slipway.talos.machine;

import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.talos.change.Budget;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.result.Reasons;
import java.util.List;
import java.util.UUID;

/** A Machine's side of its cluster's {@link Budget}. */
final class Turns {
  private final Run<MachineSpec, MachineStatus> run;
  private final Findings findings;
  private final Snapshot<ClusterSpec, ClusterStatus> cluster;

  Turns(
      Run<MachineSpec, MachineStatus> run,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    this.run = run;
    this.findings = findings;
    this.cluster = cluster;
  }

  /** Asks for a turn, or goes on asking, and says whether it has been given. */
  boolean ask(Step step, boolean takesDown) {
    String ticket =
        run.resource()
            .details()
            .filter(last -> stillStands(last, step, takesDown))
            .map(MachineStatus::pending)
            .map(Pending::ticket)
            .filter(last -> !findings.endedTurn())
            .orElseGet(() -> UUID.randomUUID().toString());
    findings.wants(new Pending(step, takesDown, ticket, false));
    return turns().contains(new ClusterStatus.Turn(run.key().name(), ticket));
  }

  /** Says that the step is still to come, and leaves the turn to others. */
  void standBack(Step step, boolean takesDown) {
    findings.wants(new Pending(step, takesDown, null, false));
  }

  /** Whether others have turns, and this Machine has none. */
  boolean anotherActs() {
    return !turns().isEmpty()
        && turns().stream().noneMatch(turn -> turn.machine().equals(run.key().name()));
  }

  boolean hasAsked() {
    return run.resource().details().map(MachineStatus::pending).map(Pending::ticket).isPresent();
  }

  boolean suspended() {
    return cluster.status().condition("Suspended").filter(Condition::holds).isPresent();
  }

  Hold waiting(String purpose) {
    if (suspended()) {
      return new Hold(
          "ClusterSuspended",
          "Waiting to " + purpose + ": the Cluster is suspended",
          "Run: slipway resume cluster " + cluster.name());
    }
    String why =
        cluster.details().map(ClusterStatus::othersWait).map(text -> ": " + text).orElse("");
    return new Hold(
        Reasons.WAITING_FOR_TURN,
        "Waiting to " + purpose + why,
        "Only so many nodes are changed at once. See: slipway describe cluster " + cluster.name());
  }

  /** A ticket was given for one purpose, so another needs a new one, unless the node is mid-way. */
  private boolean stillStands(MachineStatus last, Step step, boolean takesDown) {
    Pending pending = last.pending();
    if (pending == null) {
      return false;
    }
    if (step == Step.REMOVAL) {
      return pending.step() != Step.REMOVAL || pending.takesDown() || !takesDown;
    }
    boolean ordered = step == Step.RESTART || step == Step.REIMAGE;
    return Notes.of(run).operation() != null
        || (ordered && MemberNotes.of(run).outage() != null)
        || (pending.step() == step
            && pending.takesDown() == takesDown
            && last.clusterGeneration() == cluster.metadata().generation());
  }

  private List<ClusterStatus.Turn> turns() {
    return cluster.details().map(ClusterStatus::turns).orElse(List.of());
  }
}
