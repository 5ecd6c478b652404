package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.decide.Action;
import dev.slipway.talos.decide.Reply;
import dev.slipway.talos.etcd.EtcdDeparture;
import dev.slipway.talos.node.Drain;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the call that an {@link Action} stands for. It decides nothing.
 *
 * @param took is told of each config that the node has taken for good
 */
record NodeActions(
    MachineRun machine,
    @Nullable TalosNodes talos,
    ClusterAccess access,
    InstallerPulls pulls,
    Consumer<NodeConfig> took) {
  private static final Reply OK = new Reply.Ok();

  /** Talos checks a config in full before it answers. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  Reply take(Action action) {
    try {
      return onCluster(action).orElseGet(() -> onNode(action));
    } catch (TalosException e) {
      return new Reply.Failed(e.failure(), ErrorMessages.describe(e));
    }
  }

  /** Empty for a call to the node itself. */
  private Optional<Reply> onCluster(Action action) {
    ResultRecorder recorder = machine.recorder;
    if (action instanceof Action.LeaveTargetPools leave) {
      NodeMarks.leaveTargetPools(machine, kubernetes(), leave.node().name());
    } else if (action instanceof Action.Drain drain) {
      PoolMembership membership = machine.run.spec().membership();
      if (membership != null && !membership.targetPools().isEmpty()) {
        NodeMarks.leaveTargetPools(machine, kubernetes(), drain.node().name());
      }
      Drain.Progress progress = Drain.step(kubernetes(), drain.node(), recorder);
      return Optional.of(unless(Drain.report(machine.run, phase(), drain.node().name(), progress)));
    } else if (action instanceof Action.Uncordon) {
      Drain.uncordon(kubernetes(), machine.state().hostname(), recorder);
    } else if (action instanceof Action.DeleteNode node) {
      Drain.delete(kubernetes(), node.name(), recorder);
    } else if (action instanceof Action.LeaveEtcd) {
      return Optional.of(
          unless(
              EtcdDeparture.leave(
                      requireNonNull(talos),
                      machine.controlPlanes(),
                      machine.asControlPlane(),
                      machine.state().notes().etcdMemberId(),
                      recorder)
                  .map(hold -> Report.waiting(phase(), hold).recheckAfter(Polling.SOON))));
    } else {
      return Optional.empty();
    }
    return Optional.of(OK);
  }

  private Reply onNode(Action action) {
    if (action instanceof Action.Pull pull) {
      return pulling(action, pull.installer(), node -> node.pullImage(pull.installer()));
    }
    if (action instanceof Action.Upgrade upgrade) {
      return pulling(action, upgrade.installer(), node -> node.upgrade(upgrade.installer()));
    }
    try (TalosClient node = requireNonNull(talos).connect(address(), CALL_TIMEOUT)) {
      if (action instanceof Action.DryRun trial) {
        return node.dryRunConfiguration(trial.config().yaml(), ApplyMode.AUTO) == ApplyMode.REBOOT
            ? new Reply.NeedsReboot()
            : OK;
      } else if (action instanceof Action.Configure configure) {
        node.applyConfiguration(configure.config().yaml(), configure.mode());
        if (configure.mode() != ApplyMode.TRY) {
          took.accept(configure.config());
        }
      } else if (action instanceof Action.Reboot) {
        node.reboot();
      } else if (action instanceof Action.Reset) {
        // Slipway has drained it and left etcd, within limits that Talos' own graceful reset
        // ignores.
        node.reset(false, false);
      } else {
        throw new IllegalArgumentException("No call is known for " + action);
      }
      return OK;
    }
  }

  private Reply pulling(Action action, String installer, Consumer<TalosClient> call) {
    TalosNodes nodes = requireNonNull(talos);
    String address = address();
    boolean done =
        pulls.finish(
            machine.run.key(),
            action,
            machine.run.waker(),
            () -> {
              try (TalosClient node = nodes.connect(address, TalosClient.PULL_TIMEOUT)) {
                call.accept(node);
              }
            });
    return done
        ? OK
        : new Reply.Unfinished(
            Polling.again(
                machine.run,
                Report.waiting(
                    phase(),
                    MachineReason.PULLING_INSTALLER.because(
                        "Waiting for the node to pull " + installer))));
  }

  private static Reply unless(Optional<Report> waiting) {
    return waiting.<Reply>map(Reply.Unfinished::new).orElse(OK);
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
