package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.queue.Trigger;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NodeOperation;
import dev.slipway.talos.node.ManagedNodeLabels;
import dev.slipway.talos.status.KubernetesCalls;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Keeps a member's labels and annotations on its Node, among them those of its target pools. */
final class PoolNodeLabels {

  private static final Duration TRY_AGAIN = Duration.ofSeconds(5);

  private PoolNodeLabels() {}

  /**
   * Call it last in a run. The update is not done, nor the Machine Ready, until the Node has them.
   */
  static Report keep(MachineRun machine, Supplier<ClusterAccess> access, Report report) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    MachineState state = machine.state();
    PoolMembership membership = run.spec().membership();
    String name = state.status().nodeName();
    if (membership == null || name == null) {
      return report;
    }
    NodeOperation operation = state.operation();
    boolean out = state.outage() != null || (operation != null && operation.reboots());
    List<String> pools =
        out || state.standing().drains() > membership.healthyAfterDrains()
            ? List.of()
            : membership.targetPools();
    ManagedNodeLabels wanted = labelling(membership, pools);
    String digest = Digests.of(List.of(name, wanted));
    if (digest.equals(state.member().marks())
        && !run.triggers().contains(Trigger.TIMER)
        && !run.syncRequested()) {
      return report;
    }
    Optional<String> fault = write(access.get(), name, wanted, machine.recorder);
    MachineState marked =
        state.withMember(state.member().withMarks(fault.isEmpty() ? digest : null));
    if (fault.isEmpty()) {
      machine.keep(marked.sawTargetPools(pools, out));
      return report;
    }
    int updatesDone =
        run.resource()
            .details()
            .map(MachineStatus::membership)
            .map(last -> last.done().updates())
            .orElse(0);
    machine.keep(marked.withOrdersDone(state.standing().done().withUpdates(updatesDone)));
    return (report.readiness().holds()
            ? Report.waiting(
                TalosStatus.UPDATING,
                MachineReason.NODE_NOT_LABELLED.because(
                    "Node " + name + " cannot be given its labels and annotations: " + fault.get(),
                    run.spec().clusterRef()))
            : report)
        .recheckAfter(TRY_AGAIN);
  }

  static void leaveTargetPools(MachineRun machine, KubernetesClient client, String node) {
    PoolMembership membership = machine.run.spec().membership();
    if (membership != null) {
      labelling(membership, List.of())
          .applyTo(client, client.nodes().withName(node).require(), machine.recorder);
    }
  }

  /** Why the Node is not as wanted, if so. */
  private static Optional<String> write(
      ClusterAccess access, String name, ManagedNodeLabels wanted, ResultRecorder recorder) {
    if (!(access instanceof ClusterAccess.Granted granted)) {
      return Optional.of(((ClusterAccess.Denied) access).message());
    }
    try {
      Node node = granted.client().nodes().withName(name).get();
      if (node == null) {
        return Optional.of("it is gone");
      }
      wanted.applyTo(granted.client(), node, recorder);
      return Optional.empty();
    } catch (KubernetesClientException e) {
      return Optional.of(KubernetesCalls.explain(e));
    }
  }

  private static ManagedNodeLabels labelling(PoolMembership membership, List<String> pools) {
    Map<String, String> labels = new TreeMap<>(membership.nodeLabels());
    pools.forEach(pool -> labels.put(PoolMembership.TARGET_POOL_LABEL + pool, "true"));
    return new ManagedNodeLabels(labels, membership.nodeAnnotations());
  }
}
