package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.decide.ActionReply;
import dev.slipway.talos.decide.NodeAction;
import dev.slipway.talos.etcd.EtcdMemberRemoval;
import dev.slipway.talos.node.NodeDrain;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes the call that a {@link NodeAction} stands for. It decides nothing.
 *
 * @param recordApplied is told of each config that the node has taken for good
 */
record NodeActionExecutor(
    MachineRun machine,
    @Nullable TalosNodes talos,
    ClusterAccess access,
    InstallerPulls pulls,
    Consumer<NodeConfig> recordApplied) {
  private static final ActionReply OK = new ActionReply.Ok();

  /** Talos checks a config in full before it answers. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  ActionReply take(NodeAction action) {
    try {
      return onCluster(action).orElseGet(() -> onNode(action));
    } catch (TalosException e) {
      return new ActionReply.Failed(e.failure(), ErrorMessages.describe(e));
    }
  }

  /** Empty for a call to the node itself. */
  private Optional<ActionReply> onCluster(NodeAction action) {
    ResultRecorder recorder = machine.recorder;
    if (action instanceof NodeAction.LeaveTargetPools leave) {
      PoolNodeLabels.leaveTargetPools(machine, kubernetes(), leave.node().name());
    } else if (action instanceof NodeAction.Drain drain) {
      PoolMembership membership = machine.run.spec().membership();
      if (membership != null && !membership.targetPools().isEmpty()) {
        PoolNodeLabels.leaveTargetPools(machine, kubernetes(), drain.node().name());
      }
      NodeDrain.Progress progress = NodeDrain.step(kubernetes(), drain.node(), recorder);
      return Optional.of(
          unless(NodeDrain.report(machine.run, phase(), drain.node().name(), progress)));
    } else if (action instanceof NodeAction.Uncordon) {
      NodeDrain.uncordon(kubernetes(), machine.state().hostname(), recorder);
    } else if (action instanceof NodeAction.DeleteNode node) {
      NodeDrain.delete(kubernetes(), node.name(), recorder);
    } else if (action instanceof NodeAction.LeaveEtcd) {
      Optional<Obstacle> held =
          EtcdMemberRemoval.leave(
              requireNonNull(talos),
              machine.controlPlanes(),
              machine.asControlPlane(),
              machine.state().progress().etcdMemberId(),
              recorder);
      return Optional.of(
          unless(held.map(why -> Report.waiting(phase(), why).recheckAfter(PollInterval.SOON))));
    } else {
      return Optional.empty();
    }
    return Optional.of(OK);
  }

  private ActionReply onNode(NodeAction action) {
    if (action instanceof NodeAction.Pull pull) {
      return pulling(
          action,
          pull.installer(),
          node -> {
            node.pullImage(pull.installer());
            return OK;
          });
    }
    if (action instanceof NodeAction.Upgrade upgrade) {
      return pulling(
          action,
          upgrade.installer(),
          node ->
              node.upgrade(upgrade.installer()) == TalosClient.Upgrading.AWAITS_REBOOT
                  ? new ActionReply.NeedsReboot()
                  : OK);
    }
    try (TalosClient node = requireNonNull(talos).connect(address(), CALL_TIMEOUT)) {
      if (action instanceof NodeAction.DryRun trial) {
        return node.dryRunConfiguration(trial.config().yaml(), ApplyMode.AUTO) == ApplyMode.REBOOT
            ? new ActionReply.NeedsReboot()
            : OK;
      } else if (action instanceof NodeAction.Configure configure) {
        node.applyConfiguration(configure.config().yaml(), configure.mode());
        if (configure.mode() != ApplyMode.TRY) {
          recordApplied.accept(configure.config());
        }
      } else if (action instanceof NodeAction.Reboot) {
        node.reboot();
      } else if (action instanceof NodeAction.Reset) {
        // Slipway has drained it and left etcd, within limits that Talos' own graceful reset
        // ignores.
        node.reset(false, false);
      } else {
        throw new IllegalArgumentException("No call is known for " + action);
      }
      return OK;
    }
  }

  private ActionReply pulling(
      NodeAction action, String installer, Function<TalosClient, ActionReply> call) {
    TalosNodes nodes = requireNonNull(talos);
    String address = address();
    Optional<ActionReply> done =
        pulls.finish(
            machine.run.key(),
            action,
            machine.run.waker(),
            () -> {
              try (TalosClient node = nodes.connect(address, TalosClient.PULL_TIMEOUT)) {
                return call.apply(node);
              }
            });
    Obstacle why =
        MachineReason.PULLING_INSTALLER.because("Waiting for the node to pull " + installer);
    return done.orElseGet(
        () ->
            new ActionReply.Unfinished(
                PollInterval.again(machine.run, Report.waiting(phase(), why))));
  }

  private static ActionReply unless(Optional<Report> waiting) {
    return waiting.<ActionReply>map(ActionReply.Unfinished::new).orElse(OK);
  }

  private String address() {
    return machine.state().ips().get(0);
  }

  private String phase() {
    return machine.run.metadata().deleting() ? Status.DELETING : TalosStatus.UPDATING;
  }

  private KubernetesClient kubernetes() {
    if (access instanceof ClusterAccess.Denied denied) {
      throw new IllegalStateException(denied.message());
    }
    return ((ClusterAccess.Granted) access).client();
  }
}
