package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kube.Access;
import dev.slipway.common.loop.Run;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.etcd.EtcdWatch;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.node.Drain;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run's ways to a provisioned node: its Talos API, its etcd member, its Node and its config
 * Secret.
 */
record RunningNode(
    Run<MachineSpec, MachineStatus> run,
    Account account,
    Findings findings,
    TalosNodes talos,
    Access access,
    OwnSecrets secrets) {
  static ApplyRef item(ResourceKey machine) {
    return ApplyRef.of("TalosNode", "talos.dev", machine.namespace(), machine.name());
  }

  ApplyRef item() {
    return item(run.key());
  }

  boolean controlPlane() {
    return run.spec().role() == MachineSpec.Role.CONTROLPLANE;
  }

  /** It comes before any other call to the node. */
  Optional<TalosNodes.Answered> probe() {
    findings.sawMachines(run.inCluster(Kinds.MACHINE, run.spec().clusterRef()));
    if (talos.probe(findings.ips()) instanceof TalosNodes.Answered answer) {
      findings.sawTalos(answer);
      run.noteProgress(Notes.of(run).sawPlatform(answer.platform()));
      return Optional.of(answer);
    }
    return Optional.empty();
  }

  /** The caller closes it. */
  TalosClient connect() {
    return talos.connect(findings.ips().get(0));
  }

  Optional<Hold> etcdObjection(QuorumCheck.Risk risk) {
    return controlPlane() && findings.status(false).bootstrapReady()
        ? EtcdWatch.objectionTo(
            talos,
            ControlPlane.allOf(run, run.spec().clusterRef()),
            findings.asControlPlane(),
            risk)
        : Optional.empty();
  }

  /** Empty also while the Kubernetes API does not answer. */
  <T> Optional<T> fromKubernetes(Function<KubernetesClient, @Nullable T> question) {
    try {
      return access instanceof Access.Granted granted
          ? Optional.ofNullable(question.apply(granted.client()))
          : Optional.empty();
    } catch (KubernetesClientException e) {
      return Optional.empty();
    }
  }

  /** Read anew: a watch's cache may date from before the change. */
  Optional<Node> node() {
    return fromKubernetes(client -> client.nodes().withName(findings.hostname()).get())
        .filter(node -> findings.identity().matches(NodeView.of(node)));
  }

  KubernetesClient kubernetes() {
    if (access instanceof Access.Denied denied) {
      throw new IllegalStateException(denied.message());
    }
    return ((Access.Granted) access).client();
  }

  void storeConfig(NodeConfig config) {
    secrets.ensure(
        account,
        Owner.of(run.metadata()),
        requireNonNull(findings.status(false).bootstrapDataSecretRef()),
        MachineStatus.CONFIG_KEY,
        previous -> config.yaml());
  }

  /** Ends the operation, if there is one. A cordon that was there before it stays. */
  void release() {
    Operation operation = Notes.of(run).operation();
    if (operation != null) {
      if (operation.before().schedulable()) {
        Drain.uncordon(kubernetes(), findings.hostname(), account);
      }
      run.noteProgress(Notes.of(run).doing(null));
      findings.endTurn();
    }
  }

  /** Ends the operation, and keeps it from being tried again until a person asks. */
  void fail(String change, Hold hold) {
    account.note(Outcome.Failed.of(item(), hold.message(), false));
    run.noteProgress(Notes.of(run).failed(new Notes.Failure(change, hold)));
    release();
  }
}
