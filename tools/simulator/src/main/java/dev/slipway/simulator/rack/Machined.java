package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import dev.slipway.simulator.config.BadConfigException;
import dev.slipway.simulator.config.ConfigCheck;
import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.config.RebootRules;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.ApplyCall;
import dev.slipway.talos.api.wire.PullCall;
import dev.slipway.talos.api.wire.ResetCall;
import dev.slipway.talos.api.wire.UpgradeCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a running Talos does for callers of its API. A refusal carries the gRPC status that Talos
 * gives.
 */
public final class Machined {
  private static final Duration DEFAULT_TRY_TIME = Duration.ofMinutes(1);
  private static final Set<String> PARTITIONS = Set.of("STATE", "EPHEMERAL", "META");

  private final Rack rack;
  private final ConfigCheck check;

  public Machined(Rack rack, ConfigCheck check) {
    this.rack = rack;
    this.check = check;
  }

  public void bootstrap(String host) {
    rack.change(parts -> parts.etcd().bootstrap(bootstrappable(parts, host), parts.now()));
  }

  /** Founds the cluster whose data is on disk under this id already. */
  public void bootstrap(String host, String clusterId) {
    EtcdCluster cluster = new EtcdCluster();
    cluster.id = clusterId;
    rack.change(parts -> parts.etcd().bootstrap(bootstrappable(parts, host), parts.now(), cluster));
  }

  /** Refuses as Bootstrap would. */
  public void checkBootstrap(String host) {
    var unused = rack.read(parts -> bootstrappable(parts, host));
  }

  public void requireControlPlane(String host) {
    var unused = rack.read(parts -> controlPlane(parts, host));
  }

  /** Returns the id of the cluster in which this node's member runs. */
  public String etcdClusterOf(String host) {
    return rack.read(
        parts ->
            parts
                .etcd()
                .runningOn(controlPlane(parts, host))
                .orElseThrow(() -> refusal(Status.UNKNOWN, "etcd does not run on this node"))
                .id);
  }

  private static Server bootstrappable(Rack.Parts parts, String host) {
    Server server = running(parts, host);
    MachineConfig config =
        server
            .started()
            .orElseThrow(
                () -> refusal(Status.FAILED_PRECONDITION, "bootstrap is not available yet"));
    if (!config.controlPlane()) {
      throw refusal(Status.FAILED_PRECONDITION, "only a control plane can be bootstrapped");
    }
    if (server.etcdData != null) {
      throw refusal(Status.ALREADY_EXISTS, "etcd data directory is not empty");
    }
    return server;
  }

  public List<NodeService> services(String host) {
    return rack.read(
        parts -> {
          Server server = running(parts, host);
          boolean started = server.started().isPresent();
          List<NodeService> services = new ArrayList<>();
          Stream.of("apid", "containerd", "machined")
              .forEach(id -> services.add(new NodeService(id, "Running", true)));
          services.add(new NodeService("cri", started ? "Running" : "Waiting", started));
          services.add(
              server.faults.contains(Fault.KUBELET)
                  ? new NodeService("kubelet", "Failed", false)
                  : new NodeService("kubelet", started ? "Running" : "Waiting", started));
          if (server.config().filter(MachineConfig::controlPlane).isPresent()) {
            services.add(etcdService(parts, server));
            services.add(new NodeService("trustd", started ? "Running" : "Waiting", started));
          }
          services.sort(Comparator.comparing(NodeService::id));
          return services;
        });
  }

  public List<EtcdMember> etcdMembers(String host, boolean queryLocal) {
    return rack.read(
        parts -> {
          Server server = controlPlane(parts, host);
          if (queryLocal && parts.etcd().runningOn(server).isEmpty()) {
            throw refusal(Status.UNKNOWN, "etcd does not run on this node");
          }
          return reachable(parts, server).members.stream()
              .map(
                  member ->
                      new EtcdMember(
                          member.id(),
                          member.hostname(),
                          List.of("https://" + member.address() + ":2380"),
                          false))
              .toList();
        });
  }

  public void leaveEtcd(String host) {
    rack.holdCall(
        rack.read(parts -> controlPlane(parts, host)),
        (delays, waited) -> waited.compareTo(delays.leaveEtcd()) >= 0);
    rack.change(
        parts -> {
          if (!parts.etcd().leave(controlPlane(parts, host))) {
            throw refusal(
                Status.UNKNOWN,
                "cannot leave etcd: the node is no member, or the others would have no quorum");
          }
        });
  }

  public void removeEtcdMember(String host, long id) {
    rack.change(
        parts -> {
          EtcdCluster cluster = reachable(parts, controlPlane(parts, host));
          EtcdCluster.Member member =
              cluster.members.stream()
                  .filter(each -> each.id() == id)
                  .findFirst()
                  .orElseThrow(() -> refusal(Status.NOT_FOUND, "etcdserver: member not found"));
          if (!parts.etcd().remove(cluster, member)) {
            throw refusal(Status.UNKNOWN, "etcdserver: unhealthy cluster");
          }
        });
  }

  /** Applies a config, and returns the mode that was used. */
  public ApplyCall.Mode apply(String host, ApplyCall call) {
    // The lock spans the check and the change, so that both see the same running config.
    synchronized (rack) {
      Server server = rack.read(parts -> running(parts, host));
      Session session = server.live().orElseThrow();
      MachineConfig next = accept(call, requireNonNull(server.installation).image());
      ApplyCall.Mode mode = modeFor(call.getMode(), session.config, next);
      if (!call.getDryRun()) {
        Duration tryTime =
            call.hasTryTimeout()
                ? Duration.ofSeconds(
                    call.getTryTimeout().getSeconds(), call.getTryTimeout().getNanos())
                : DEFAULT_TRY_TIME;
        rack.change(parts -> take(server, session, next, mode, tryTime, parts.now()));
      }
      return mode;
    }
  }

  public void reboot(String host) {
    rack.change(
        parts ->
            plan(
                running(parts, host),
                new Shutdown(
                    parts.now().plus(Lifecycle.STEP), "Reboot call", false, List.of(), true)));
  }

  public void pullImage(String host, PullCall call) {
    if (call.getNamespace() != PullCall.Namespace.NS_SYSTEM
        && call.getNamespace() != PullCall.Namespace.NS_CRI) {
      throw refusal(Status.INVALID_ARGUMENT, "invalid namespace " + call.getNamespace());
    }
    synchronized (rack) {
      Server server = rack.read(parts -> running(parts, host));
      if (server.started().isEmpty()) {
        throw refusal(Status.UNAVAILABLE, "error connecting to containerd");
      }
      String image = call.getNamespace() + "/" + call.getReference();
      if (!server.images.contains(image)) {
        if (!download(server, call.getReference())) {
          throw refusal(Status.NOT_FOUND, "error pulling image: not found");
        }
        rack.change(parts -> server.images.add(image));
      }
    }
  }

  public void upgrade(String host, UpgradeCall call) {
    String installer = call.getInstallerImage();
    synchronized (rack) {
      Server server = rack.read(parts -> running(parts, host));
      Session session = server.live().orElseThrow();
      if (!session.installers.contains(installer)) {
        if (!download(server, installer)) {
          throw refusal(
              Status.UNKNOWN, "error validating installer image \"" + installer + "\": not found");
        }
        rack.change(parts -> session.installers.add(installer));
      }
      rack.change(parts -> plan(server, Upgrades.accept(parts, server, call)));
    }
  }

  /** Takes as long as a pull does, and returns whether the registry has the image. */
  private boolean download(Server server, String image) {
    boolean exists =
        TalosImage.versionOfInstaller(image).isPresent() && !image.endsWith("no-such-image");
    rack.holdCall(
        server,
        (delays, waited) -> {
          if (waited.compareTo(TalosClient.PULL_TIMEOUT) >= 0) {
            throw refusal(Status.UNKNOWN, "failed to pull image \"" + image + "\": timeout");
          }
          return !server.faults.contains(Fault.REGISTRY)
              && (!exists || waited.compareTo(delays.pull()) >= 0);
        });
    return exists;
  }

  public void reset(String host, ResetCall call) {
    rack.change(
        parts -> {
          Server server = running(parts, host);
          Instant at = parts.now().plus(Lifecycle.STEP.multipliedBy(call.getGraceful() ? 3 : 1));
          plan(
              server,
              new Shutdown(
                  at, "Reset call", call.getGraceful(), wipes(server, call), call.getReboot()));
        });
  }

  private MachineConfig accept(ApplyCall call, TalosImage image) {
    try {
      return check.accept(call.getConfig().toStringUtf8(), image);
    } catch (BadConfigException e) {
      throw refusal(Status.INVALID_ARGUMENT, String.valueOf(e.getMessage()));
    }
  }

  private static ApplyCall.Mode modeFor(
      ApplyCall.Mode asked, @Nullable MachineConfig running, MachineConfig next) {
    if (asked == ApplyCall.Mode.UNRECOGNIZED) {
      throw refusal(Status.UNKNOWN, "unknown apply mode");
    }
    if (running == null) {
      if (asked == ApplyCall.Mode.NO_REBOOT || asked == ApplyCall.Mode.STAGED) {
        throw refusal(
            Status.UNIMPLEMENTED, "mode " + asked + " is not supported in maintenance mode");
      }
      return ApplyCall.Mode.REBOOT;
    }
    boolean needsReboot = RebootRules.needsReboot(running, next);
    if (needsReboot && (asked == ApplyCall.Mode.NO_REBOOT || asked == ApplyCall.Mode.TRY)) {
      // Talos puts an unredacted diff here. So does this, to catch a caller that logs it.
      throw refusal(
          Status.INVALID_ARGUMENT,
          "this config change can't be applied in immediate mode\ndiff:\n     token: "
              + next.string("/machine/token", ""));
    }
    if (asked == ApplyCall.Mode.AUTO) {
      return needsReboot ? ApplyCall.Mode.REBOOT : ApplyCall.Mode.NO_REBOOT;
    }
    return asked;
  }

  private static void take(
      Server server,
      Session session,
      MachineConfig next,
      ApplyCall.Mode mode,
      Duration tryTime,
      Instant now) {
    if (session.config == null) {
      Lifecycle.configure(server, session, next, now);
      return;
    }
    if (mode == ApplyCall.Mode.TRY) {
      session.beforeTry = session.config;
      session.tryEndsAt = now.plus(tryTime);
      session.config = next;
      return;
    }
    session.beforeTry = null;
    session.tryEndsAt = null;
    server.savedConfig = next;
    if (mode == ApplyCall.Mode.NO_REBOOT) {
      session.config = next;
    } else if (mode == ApplyCall.Mode.REBOOT) {
      plan(
          server,
          new Shutdown(
              now.plus(Lifecycle.STEP), "ApplyConfiguration call", false, List.of(), true));
    }
  }

  private static List<String> wipes(Server server, ResetCall call) {
    if ((call.getScope() == ResetCall.Scope.SYSTEM_DISK && call.getUserDisksCount() > 0)
        || (call.getScope() == ResetCall.Scope.USER_DISKS && call.getPartitionsCount() > 0)) {
      throw refusal(
          Status.UNKNOWN,
          "reset failed: wipe mode " + call.getScope() + " rules out what is listed");
    }
    List<String> wipes = new ArrayList<>();
    if (call.getScope() != ResetCall.Scope.USER_DISKS && call.getPartitionsCount() == 0) {
      wipes.add(Shutdown.SYSTEM_DISK);
    }
    for (ResetCall.Partition partition : call.getPartitionsList()) {
      if (!PARTITIONS.contains(partition.getLabel())) {
        throw refusal(
            Status.UNKNOWN, "reset failed: there is no partition " + partition.getLabel());
      }
      if (partition.getWipe()) {
        wipes.add(partition.getLabel());
      }
    }
    for (String disk : call.getUserDisksList()) {
      if (disk.equals(requireNonNull(server.installation).disk())
          || server.hardware.disks().stream().noneMatch(each -> each.name().equals(disk))) {
        throw refusal(Status.UNKNOWN, "reset failed: " + disk + " is not a user disk");
      }
      wipes.add(disk);
    }
    return wipes;
  }

  /** Talos answers before it acts, so a call during another shutdown succeeds and does nothing. */
  private static void plan(Server server, Shutdown shutdown) {
    Session session = server.live().orElseThrow();
    if (session.shutdown == null) {
      session.shutdown = shutdown;
    }
  }

  private static NodeService etcdService(Rack.Parts parts, Server server) {
    Optional<EtcdCluster> cluster = parts.etcd().runningOn(server);
    if (cluster.isPresent()) {
      return new NodeService("etcd", "Running", parts.etcd().hasQuorum(cluster.get()));
    }
    if (server.started().isEmpty()) {
      return new NodeService("etcd", "Waiting", false);
    }
    if (server.live().orElseThrow().leftEtcd) {
      return new NodeService("etcd", "Finished", false);
    }
    return new NodeService(
        "etcd", server.etcdData == null && server.canRunEtcd() ? "Preparing" : "Failed", false);
  }

  private static EtcdCluster reachable(Rack.Parts parts, Server server) {
    return parts
        .etcd()
        .reachableFrom(server)
        .orElseThrow(() -> refusal(Status.UNKNOWN, "etcdserver: no leader"));
  }

  private static Server controlPlane(Rack.Parts parts, String host) {
    Server server = running(parts, host);
    if (server.config().filter(MachineConfig::controlPlane).isEmpty()) {
      throw refusal(Status.UNIMPLEMENTED, "only available on control plane nodes");
    }
    return server;
  }

  private static Server running(Rack.Parts parts, String host) {
    Server server = parts.state().server(host);
    if (server.live().isEmpty()) {
      throw refusal(Status.UNAVAILABLE, "the node is down");
    }
    return server;
  }

  private static StatusRuntimeException refusal(Status status, String why) {
    return status.withDescription(why).asRuntimeException();
  }
}
