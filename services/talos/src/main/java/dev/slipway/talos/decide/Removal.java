package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.talos.decide.Decision.Act;
import dev.slipway.talos.decide.Decision.Done;
import dev.slipway.talos.decide.Decision.Inspect;
import dev.slipway.talos.decide.Decision.Wait;
import dev.slipway.talos.decide.Inspection.Scope;
import dev.slipway.talos.etcd.EtcdStanding;
import dev.slipway.talos.node.Addresses;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.status.MachineReason;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Takes a deleted Machine's node out of Kubernetes' way, out of etcd, and off its disk. */
public final class Removal {
  private static final String PURPOSE = "leave the cluster";

  private Removal() {}

  /** Done once the host may be freed. */
  public static Decision decide(Observation seen) {
    MachineState state = seen.state();
    boolean clusterStays = !seen.cluster().metadata().deleting();
    if (!seen.hasSecrets() && clusterStays && seen.controlPlane()) {
      return new Wait(
          state,
          seen.waiting(
                  MachineReason.ETCD_STATE_UNKNOWN
                      .because(
                          "Without the Cluster's secrets, etcd cannot be asked whether it can spare this node")
                      .withAdvice("See: slipway describe cluster " + seen.cluster().name()))
              .recheckAfter(Polling.SOON));
    }
    if (seen.lacks(Scope.TALOS)) {
      return new Inspect(state, Scope.TALOS);
    }
    if (state.notes().resetAt() != null) {
      return wipe(seen, state);
    }
    // Without the secrets, nothing shows that it is dead.
    boolean alive = seen.inspected().talos() != null || !seen.hasSecrets();
    MachineState asking = Turns.ask(seen, Step.REMOVAL, alive);
    Decision queued = new Wait(asking, Turns.waiting(seen, PURPOSE));
    boolean granted = Turns.granted(seen, asking);
    if (!clusterStays) {
      // Nothing holds a Cluster's end, but etcd shrinks member by member for as long as it can.
      if (seen.inspected().etcd() == null || !alive) {
        return wipe(seen, state);
      }
      return granted ? leaveEtcd(seen, asking, (leaving, reply) -> wipe(seen, leaving)) : queued;
    }
    // A node that etcd cannot spare is not drained, and does not stand in the way of one that it
    // can.
    Function<Report, Decision> standBack =
        why -> new Wait(Turns.standBack(state, Step.REMOVAL, alive), why);
    Optional<Obstacle> objection =
        Roles.mismatch(
                seen.machine().spec().role(),
                Optional.ofNullable(seen.plan().running()),
                seen.inspected().talos())
            .or(
                () ->
                    Optional.ofNullable(seen.inspected().etcd())
                        .map(EtcdStanding::objectionToRemoval));
    if (objection.isPresent()) {
      return standBack.apply(seen.waiting(objection.get()).recheckAfter(Polling.SOON));
    }
    // Once it has set out to leave etcd, its own API server may be down, and the drain is behind
    // it.
    if (state.notes().etcdMemberId() != null || !mayHaveNode(state, seen.cluster())) {
      return granted ? leave(seen, asking) : queued;
    }
    // Many may wait for a turn, so only one that has it or is held reads the cluster.
    if (!granted && !seen.held()) {
      return queued;
    }
    return WipeCheck.guard(
        seen.withState(asking),
        standBack,
        () -> granted ? drain(seen.withState(asking), alive) : queued);
  }

  public static boolean mayHaveNode(
      MachineState state, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return !Addresses.of(state.status()).isEmpty()
        && cluster.details().map(ClusterStatus::kubeconfigRef).isPresent();
  }

  private static Decision drain(Observation seen, boolean alive) {
    NodeView node = seen.inspected().node();
    if (node == null) {
      return leave(seen, seen.state());
    }
    return seen.membership() != null && !alive && !node.ready()
        ? Draining.evictWithoutWaiting(seen, node, state -> leave(seen, state))
        : Draining.drain(seen, node, state -> leave(seen, state));
  }

  private static Decision leave(Observation seen, MachineState state) {
    return seen.inspected().etcd() == null
        ? wipe(seen, state)
        : leaveEtcd(
            seen,
            state,
            (leaving, reply) ->
                reply instanceof Reply.Unfinished unfinished
                    ? new Wait(leaving, unfinished.report())
                    : wipe(seen, leaving));
  }

  private static Decision leaveEtcd(
      Observation seen, MachineState state, BiFunction<MachineState, Reply, Decision> then) {
    Long member = requireNonNull(seen.inspected().etcd()).memberId();
    MachineState leaving =
        member == null ? state : state.withNotes(state.notes().withEtcdMemberId(member));
    return new Act(leaving, new Action.LeaveEtcd(), reply -> then.apply(leaving, reply));
  }

  private static Decision wipe(Observation seen, MachineState state) {
    return Wiping.wipe(seen.withState(state.unavailable()), Done::new);
  }
}
