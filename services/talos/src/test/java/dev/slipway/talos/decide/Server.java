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
 * A server with Talos and a Node, for the {@link Site}. It is as slow and as unforgiving as a real
 * one.
 */
final class Server {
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

  Server(String name, boolean controlPlane) {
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
      Site.require(wipedAt == null || poweredOff, name + " loses its power while it wipes");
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

  Reply take(Action action) {
    Reply reply = onCluster(action);
    if (reply == null) {
      reply = answers() ? onTalos(action) : new Reply.Failed(TalosFailure.UNREACHABLE, "silent");
    }
    if (reply instanceof Reply.Ok) {
      calls.add(
          action instanceof Action.Configure configure
              ? configure.mode().name()
              : action.getClass().getSimpleName());
    }
    return reply;
  }

  private Reply onCluster(Action action) {
    if (action instanceof Action.Drain) {
      cordoned = true;
      pods = budgetBlocks ? pods : Math.max(0, pods - 1);
      return pods > 0 ? unfinished(MachineReason.DRAINING) : new Reply.Ok();
    } else if (action instanceof Action.Uncordon) {
      cordoned = false;
    } else if (action instanceof Action.LeaveEtcd) {
      inEtcd = false;
    } else if (!(action instanceof Action.LeaveTargetPools)) {
      return null;
    }
    return new Reply.Ok();
  }

  private Reply onTalos(Action action) {
    if (action instanceof Action.DryRun trial) {
      return trial.config().yaml().contains("env") ? new Reply.NeedsReboot() : new Reply.Ok();
    } else if (action instanceof Action.Pull installer) {
      pulledAt = requireNonNullElse(pulledAt, now.plus(pull));
      if (now.isBefore(pulledAt)) {
        return unfinished(MachineReason.PULLING_INSTALLER);
      }
      pulledAt = null;
      if (installer.installer().endsWith(".99")) {
        return new Reply.Failed(TalosFailure.NOT_FOUND, "no such image");
      }
      pulled = installer.installer();
    } else if (action instanceof Action.Configure configure) {
      if (cutOffByNetworkChanges && configure.config().yaml().contains("network")) {
        upAt = configure.mode() == ApplyMode.TRY ? now.plusSeconds(60) : Instant.MAX;
      } else if (configure.mode() != ApplyMode.TRY) {
        config = configure.config();
      }
    } else if (silentAt != null) {
      return new Reply.Failed(TalosFailure.FAILED, "another sequence runs");
    } else {
      // It answers before it acts, and goes on answering for a moment.
      silentAt = now.plusSeconds(5);
      takenDownAt = now;
      version =
          action instanceof Action.Upgrade upgrade
              ? upgrade.installer().substring(INSTALLER.length())
              : version;
      wipedAt = action instanceof Action.Reset ? now.plusSeconds(60) : null;
    }
    return new Reply.Ok();
  }

  private static Reply unfinished(MachineReason reason) {
    return new Reply.Unfinished(Report.waiting("Updating", reason.because("")));
  }
}
