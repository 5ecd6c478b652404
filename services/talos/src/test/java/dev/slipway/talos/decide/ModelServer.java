package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A server with Talos and a Node, for the {@link ModelCluster}. It is as slow and as unforgiving as
 * a real one.
 */
final class ModelServer {
  static final String INSTALLER = "example.com/own:";
  static final NodeConfig FIRST_CONFIG = config("labels", 0);

  final String name;
  final boolean controlPlane;
  final List<String> calls = new ArrayList<>();
  final List<String> volumes = new ArrayList<>();
  Duration boot = Duration.ofSeconds(40);
  Duration pull = Duration.ZERO;
  String version = "v1.12.5";
  NodeConfig config = FIRST_CONFIG;
  int pods = 2;
  boolean cordoned;
  boolean inEtcd;
  boolean hung;
  boolean budgetBlocks;
  boolean cutOffByNetworkChanges;
  boolean hasNode = true;
  boolean poweredOff;
  String pulled;
  Instant wipedAt;

  /** Since when Slipway has had it down; null once it is back. */
  Instant takenDownAt;

  private int boots;
  private Instant upAt = Instant.MIN;
  private Instant silentAt;
  private Instant pulledAt;
  private Instant now = Instant.EPOCH;

  ModelServer(String name, boolean controlPlane) {
    this.name = name;
    this.controlPlane = controlPlane;
    this.inEtcd = controlPlane;
  }

  /**
   * A config that differs from others at one path: {@code env} takes a reboot, and {@code network}
   * a trial.
   */
  static NodeConfig config(String section, int number) {
    return new NodeConfig("machine: {type: worker, %s: {number: %s}}".formatted(section, number));
  }

  void tick(Instant time) {
    now = time;
    if (silentAt != null && !now.isBefore(silentAt)) {
      silentAt = null;
      boots++;
      upAt = wipedAt != null ? Instant.MAX : now.plus(boot);
    }
    if (wipedAt != null && !now.isBefore(wipedAt)) {
      poweredOff = true;
    }
    if (answers() && silentAt == null) {
      takenDownAt = null;
      pods = cordoned ? pods : 2;
    }
  }

  boolean answers() {
    return !hung && !now.isBefore(upAt);
  }

  /** Its Node says so for a while after it has gone down, and of the boot before. */
  NodeView node() {
    boolean stale = !answers() && takenDownAt != null && now.isBefore(takenDownAt.plusSeconds(40));
    return !hasNode
        ? null
        : new NodeView(
            name,
            Set.of("10.0.0.1"),
            answers() || stale,
            "",
            new NodeView.Software("v1.32.3", "boot-" + (stale ? boots - 1 : boots), false, null));
  }

  TalosNodes.Answered talos() {
    return !answers()
        ? null
        : new TalosNodes.Answered(
            "10.0.0.1",
            version,
            "openstack",
            "boot-" + boots,
            true,
            controlPlane ? new NodeService("etcd", "Running", inEtcd) : null);
  }

  /** Metal3 has cycled the power, or written a new image. */
  void start(boolean newImage) {
    if (newImage) {
      ModelCluster.require(wipedAt == null || poweredOff, name + " loses its power while it wipes");
      wipedAt = null;
      poweredOff = false;
      volumes.clear();
    }
    calls.add(newImage ? "Image" : "PowerCycle");
    hung = false;
    silentAt = null;
    boots++;
    upAt = now.plus(boot);
  }

  ActionReply take(NodeAction action) {
    ActionReply reply = onCluster(action);
    if (reply == null) {
      reply =
          answers() ? onTalos(action) : new ActionReply.Failed(TalosFailure.UNREACHABLE, "silent");
    }
    if (reply instanceof ActionReply.Ok) {
      calls.add(
          action instanceof NodeAction.Configure configure
              ? configure.mode().name()
              : action.getClass().getSimpleName());
    }
    return reply;
  }

  private ActionReply onCluster(NodeAction action) {
    if (action instanceof NodeAction.Drain) {
      cordoned = true;
      pods = budgetBlocks ? pods : Math.max(0, pods - 1);
      return pods > 0 ? unfinished(MachineReason.DRAINING) : new ActionReply.Ok();
    } else if (action instanceof NodeAction.Uncordon) {
      cordoned = false;
    } else if (action instanceof NodeAction.LeaveEtcd) {
      inEtcd = false;
    } else if (!(action instanceof NodeAction.LeaveTargetPools)) {
      return null;
    }
    return new ActionReply.Ok();
  }

  private ActionReply onTalos(NodeAction action) {
    if (action instanceof NodeAction.DryRun trial) {
      return trial.config().yaml().contains("env")
          ? new ActionReply.NeedsReboot()
          : new ActionReply.Ok();
    } else if (action instanceof NodeAction.Pull installer) {
      pulledAt = requireNonNullElse(pulledAt, now.plus(pull));
      if (now.isBefore(pulledAt)) {
        return unfinished(MachineReason.PULLING_INSTALLER);
      }
      pulledAt = null;
      if (installer.installer().endsWith(".99")) {
        return new ActionReply.Failed(TalosFailure.NOT_FOUND, "no such image");
      }
      pulled = installer.installer();
    } else if (action instanceof NodeAction.Configure configure) {
      if (cutOffByNetworkChanges && configure.config().yaml().contains("network")) {
        upAt = configure.mode() == ApplyMode.TRY ? now.plusSeconds(60) : Instant.MAX;
      } else if (configure.mode() != ApplyMode.TRY) {
        config = configure.config();
      }
    } else if (silentAt != null) {
      return new ActionReply.Failed(TalosFailure.FAILED, "another sequence runs");
    } else {
      // It answers before it acts, and goes on answering for a moment.
      silentAt = now.plusSeconds(5);
      takenDownAt = now;
      version =
          action instanceof NodeAction.Upgrade upgrade
              ? upgrade.installer().substring(INSTALLER.length())
              : version;
      wipedAt = action instanceof NodeAction.Reset ? now.plusSeconds(60) : null;
    }
    return new ActionReply.Ok();
  }

  private static ActionReply unfinished(MachineReason reason) {
    return new ActionReply.Unfinished(Report.waiting("Updating", reason.because("")));
  }
}
