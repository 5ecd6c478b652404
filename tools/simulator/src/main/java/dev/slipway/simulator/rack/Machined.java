package dev.slipway.simulator.rack;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.simulator.config.BadConfigException;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.RebootRules;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.ApplyCall;
import dev.slipway.talos.api.wire.Containerd;
import dev.slipway.talos.api.wire.ImagePullCall;
import dev.slipway.talos.api.wire.InstallCall;
import dev.slipway.talos.api.wire.PullCall;
import dev.slipway.talos.api.wire.ResetCall;
import dev.slipway.talos.api.wire.UpgradeCall;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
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
  private final ConfigValidator check;

  public Machined(Rack rack, ConfigValidator check) {
    this.rack = rack;
    this.check = check;
  }

  public void bootstrap(String host) {
    rack.change(locked -> locked.etcd().bootstrap(bootstrappable(locked, host), locked.now()));
  }

  /** Bootstraps the cluster whose data is already on disk under this id. */
  public void bootstrap(String host, String clusterId) {
    EtcdCluster cluster = new EtcdCluster();
    cluster.id = clusterId;
    rack.change(
        locked -> locked.etcd().bootstrap(bootstrappable(locked, host), locked.now(), cluster));
  }

  /** Refuses as Bootstrap would. */
  public void checkBootstrap(String host) {
    var unused = rack.read(locked -> bootstrappable(locked, host));
  }

  public void requireControlPlane(String host) {
    var unused = rack.read(locked -> controlPlane(locked, host));
  }

  /** Returns the id of the cluster in which this node's member runs. */
  public String etcdClusterOf(String host) {
    return rack.read(
        locked ->
            locked
                .etcd()
                .runningOn(controlPlane(locked, host))
                .orElseThrow(() -> refusal(Status.UNKNOWN, "etcd does not run on this node"))
                .id);
  }

  private static RackServer bootstrappable(Rack.Locked locked, String host) {
    RackServer server = running(locked, host);
    ParsedConfig config =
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
        locked -> {
          RackServer server = running(locked, host);
          boolean started = server.started().isPresent();
          List<NodeService> services = new ArrayList<>();
          Stream.of("apid", "containerd", "machined")
              .forEach(id -> services.add(new NodeService(id, "Running", true)));
          services.add(new NodeService("cri", started ? "Running" : "Waiting", started));
          services.add(
              server.faults.contains(HostFault.KUBELET)
                  ? new NodeService("kubelet", "Failed", false)
                  : new NodeService("kubelet", started ? "Running" : "Waiting", started));
          if (server.config().filter(ParsedConfig::controlPlane).isPresent()) {
            services.add(etcdService(locked, server));
            services.add(new NodeService("trustd", started ? "Running" : "Waiting", started));
          }
          services.sort(Comparator.comparing(NodeService::id));
          return services;
        });
  }

  public List<EtcdMember> etcdMembers(String host, boolean queryLocal) {
    return rack.read(
        locked -> {
          RackServer server = controlPlane(locked, host);
          if (queryLocal && locked.etcd().runningOn(server).isEmpty()) {
            throw refusal(Status.UNKNOWN, "etcd does not run on this node");
          }
          return reachable(locked, server).members.stream().map(Machined::listed).toList();
        });
  }

  private static EtcdMember listed(EtcdCluster.Member member) {
    List<String> peerUrls = List.of("https://" + member.address() + ":2380");
    return new EtcdMember(member.id(), member.hostname(), peerUrls, false);
  }

  public void leaveEtcd(String host) {
    rack.holdCall(
        rack.read(locked -> controlPlane(locked, host)),
        (delays, waited) -> waited.compareTo(delays.leaveEtcd()) >= 0);
    rack.change(
        locked -> {
          if (!locked.etcd().leave(controlPlane(locked, host))) {
            throw refusal(
                Status.UNKNOWN,
                "cannot leave etcd: the node is no member, or the others would have no quorum");
          }
        });
  }

  public void removeEtcdMember(String host, long id) {
    rack.change(
        locked -> {
          EtcdCluster cluster = reachable(locked, controlPlane(locked, host));
          EtcdCluster.Member member =
              cluster.members.stream()
                  .filter(each -> each.id() == id)
                  .findFirst()
                  .orElseThrow(() -> refusal(Status.NOT_FOUND, "etcdserver: member not found"));
          if (!locked.etcd().remove(cluster, member)) {
            throw refusal(Status.UNKNOWN, "etcdserver: unhealthy cluster");
          }
        });
  }

  /** Applies a config, and returns the mode that was used. */
  public ApplyCall.Mode apply(String host, ApplyCall call) {
    // The lock spans the check and the change, so that both see the same running config.
    synchronized (rack) {
      RackServer server = rack.read(locked -> running(locked, host));
      BootSession session = server.live().orElseThrow();
      TalosImage image = requireNonNull(server.installation).image();
      ParsedConfig next = accept(call, image);
      ApplyCall.Mode mode = modeFor(call.getMode(), image, session.config, next);
      if (!call.getDryRun()) {
        Duration tryTime =
            call.hasTryTimeout()
                ? Duration.ofSeconds(
                    call.getTryTimeout().getSeconds(), call.getTryTimeout().getNanos())
                : DEFAULT_TRY_TIME;
        rack.change(locked -> take(server, session, next, mode, tryTime, locked.now()));
      }
      return mode;
    }
  }

  public void reboot(String host) {
    rack.change(locked -> planReboot(running(locked, host), "Reboot call", locked.now()));
  }

  public void pullImage(String host, PullCall call) {
    if (call.getNamespace() != PullCall.Namespace.NS_SYSTEM
        && call.getNamespace() != PullCall.Namespace.NS_CRI) {
      throw refusal(Status.INVALID_ARGUMENT, "invalid namespace " + call.getNamespace());
    }
    synchronized (rack) {
      RackServer server = rack.read(locked -> running(locked, host));
      if (server.started().isEmpty()) {
        throw refusal(Status.UNAVAILABLE, "error connecting to containerd");
      }
      String image = call.getNamespace() + "/" + call.getReference();
      if (!server.images.contains(image)) {
        if (!download(server, call.getReference())) {
          throw refusal(Status.NOT_FOUND, "error pulling image: not found");
        }
        rack.change(locked -> server.images.add(image));
      }
    }
  }

  public void upgrade(String host, UpgradeCall call) {
    String installer = call.getInstallerImage();
    synchronized (rack) {
      RackServer server = rack.read(locked -> running(locked, host));
      BootSession session = server.live().orElseThrow();
      if (!session.installers.contains(installer)) {
        if (!download(server, installer)) {
          throw refusal(
              Status.UNKNOWN, "error validating installer image \"" + installer + "\": not found");
        }
        rack.change(locked -> session.installers.add(installer));
      }
      rack.change(locked -> plan(server, UpgradeRules.accept(locked, server, call)));
    }
  }

  /** ImageService's Pull. Returns the image's name by digest. */
  public String pullImage(String host, ImagePullCall call) {
    requireStreamingUpgrade(host, call.getContainerd());
    pullImage(
        host,
        PullCall.newBuilder()
            .setNamespace(call.getContainerd().getNamespace())
            .setReference(call.getReference())
            .build());
    return UpgradeRules.pinned(call.getReference());
  }

  /** LifecycleService's Upgrade. Returns the installer's exit code. */
  public int install(String host, InstallCall call) {
    requireStreamingUpgrade(host, call.getContainerd());
    String name = call.getSource().getImageName();
    String store = call.getContainerd().getNamespace() + "/";
    AtomicInteger exitCode = new AtomicInteger();
    rack.change(
        locked -> {
          RackServer server = running(locked, host);
          String installer =
              server.images.stream()
                  .filter(image -> image.startsWith(store))
                  .map(image -> image.substring(store.length()))
                  .filter(image -> image.equals(name) || UpgradeRules.pinned(image).equals(name))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          refusal(
                              Status.INTERNAL,
                              "upgrade failed: installer image \""
                                  + name
                                  + "\" not found in containerd store"));
          exitCode.set(UpgradeRules.installForNextBoot(server, installer));
        });
    return exitCode.get();
  }

  private void requireStreamingUpgrade(String host, Containerd store) {
    TalosImage image =
        rack.read(locked -> requireNonNull(running(locked, host).installation).image());
    if (!image.isAtLeast(TalosRelease.V1_13)) {
      throw refusal(Status.UNIMPLEMENTED, "unknown service");
    }
    if (store.getDriver() != Containerd.Driver.CRI) {
      throw refusal(Status.UNIMPLEMENTED, "a simulated node has only the CRI's containerd");
    }
  }

  /** Takes as long as a pull does, and returns whether the registry has the image. */
  private boolean download(RackServer server, String image) {
    boolean exists =
        TalosImage.versionOfInstaller(image)
                // From Talos 1.14 on, only the Image Factory has installers.
                .filter(
                    version ->
                        !image.startsWith("ghcr.io/siderolabs/installer:")
                            || !TalosRelease.V1_14.isReachedBy(version))
                .isPresent()
            && !image.endsWith("no-such-image");
    rack.holdCall(
        server,
        (delays, waited) -> {
          if (waited.compareTo(TalosClient.PULL_TIMEOUT) >= 0) {
            throw refusal(Status.UNKNOWN, "failed to pull image \"" + image + "\": timeout");
          }
          return !server.faults.contains(HostFault.REGISTRY)
              && (!exists || waited.compareTo(delays.pull()) >= 0);
        });
    return exists;
  }

  public void reset(String host, ResetCall call) {
    rack.change(
        locked -> {
          RackServer server = running(locked, host);
          Instant at =
              locked.now().plus(BootLifecycle.STEP.multipliedBy(call.getGraceful() ? 3 : 1));
          plan(
              server,
              new PendingShutdown(
                  at,
                  "Reset call",
                  call.getGraceful(),
                  wipes(server, call),
                  call.getReboot(),
                  null));
        });
  }

  private ParsedConfig accept(ApplyCall call, TalosImage image) {
    try {
      return check.accept(call.getConfig().toStringUtf8(), image);
    } catch (BadConfigException e) {
      throw refusal(Status.INVALID_ARGUMENT, String.valueOf(e.getMessage()));
    }
  }

  private static ApplyCall.Mode modeFor(
      ApplyCall.Mode asked, TalosImage image, @Nullable ParsedConfig running, ParsedConfig next) {
    if (asked == ApplyCall.Mode.UNRECOGNIZED) {
      throw refusal(Status.UNKNOWN, "unknown apply mode");
    }
    if (running == null) {
      if (image.isAtLeast(TalosRelease.V1_13)) {
        return ApplyCall.Mode.NO_REBOOT;
      }
      if (asked == ApplyCall.Mode.NO_REBOOT || asked == ApplyCall.Mode.STAGED) {
        throw refusal(
            Status.UNIMPLEMENTED, "mode " + asked + " is not supported in maintenance mode");
      }
      return ApplyCall.Mode.REBOOT;
    }
    // From 1.14 on it takes any change at once, even one that it reads only as it boots.
    boolean neverReboots = image.isAtLeast(TalosRelease.V1_14);
    if (neverReboots && asked == ApplyCall.Mode.REBOOT) {
      throw refusal(Status.UNIMPLEMENTED, "the REBOOT mode is not supported");
    }
    boolean needsReboot = !neverReboots && RebootRules.needsReboot(running, next);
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
      RackServer server,
      BootSession session,
      ParsedConfig next,
      ApplyCall.Mode mode,
      Duration tryTime,
      Instant now) {
    if (session.config == null) {
      BootLifecycle.configure(server, session, next, now);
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
      planReboot(server, "ApplyConfiguration call", now);
    }
  }

  private static List<String> wipes(RackServer server, ResetCall call) {
    if ((call.getScope() == ResetCall.Scope.SYSTEM_DISK && call.getUserDisksCount() > 0)
        || (call.getScope() == ResetCall.Scope.USER_DISKS && call.getPartitionsCount() > 0)) {
      throw refusal(
          Status.UNKNOWN,
          "reset failed: wipe mode " + call.getScope() + " rules out what is listed");
    }
    List<String> wipes = new ArrayList<>();
    if (call.getScope() != ResetCall.Scope.USER_DISKS && call.getPartitionsCount() == 0) {
      wipes.add(PendingShutdown.SYSTEM_DISK);
    }
    for (ResetCall.Partition partition : call.getPartitionsList()) {
      if (!PARTITIONS.contains(partition.getLabel()) && !isEtcdVolume(server, partition, call)) {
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

  /** One that is only a folder can be wiped only along with EPHEMERAL. */
  private static boolean isEtcdVolume(
      RackServer server, ResetCall.Partition partition, ResetCall call) {
    return partition.getLabel().equals("ETCD")
        && requireNonNull(server.installation).image().isAtLeast(TalosRelease.V1_14)
        && (server.config().filter(ParsedConfig::hasEtcdPartition).isPresent()
            || call.getPartitionsList().stream()
                .anyMatch(other -> other.getWipe() && other.getLabel().equals("EPHEMERAL")));
  }

  private static void planReboot(RackServer server, String cause, Instant now) {
    plan(server, PendingShutdown.reboot(now.plus(BootLifecycle.STEP), cause, null));
  }

  /** Talos answers before it acts, so a call during another shutdown succeeds and does nothing. */
  private static void plan(RackServer server, PendingShutdown shutdown) {
    BootSession session = server.live().orElseThrow();
    if (session.shutdown == null) {
      session.shutdown = shutdown;
    }
  }

  private static NodeService etcdService(Rack.Locked locked, RackServer server) {
    Optional<EtcdCluster> cluster = locked.etcd().runningOn(server);
    if (cluster.isPresent()) {
      return new NodeService("etcd", "Running", locked.etcd().hasQuorum(cluster.get()));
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

  private static EtcdCluster reachable(Rack.Locked locked, RackServer server) {
    return locked
        .etcd()
        .reachableFrom(server)
        .orElseThrow(() -> refusal(Status.UNKNOWN, "etcdserver: no leader"));
  }

  private static RackServer controlPlane(Rack.Locked locked, String host) {
    RackServer server = running(locked, host);
    if (server.config().filter(ParsedConfig::controlPlane).isEmpty()) {
      throw refusal(Status.UNIMPLEMENTED, "only available on control plane nodes");
    }
    return server;
  }

  private static RackServer running(Rack.Locked locked, String host) {
    RackServer server = locked.state().server(host);
    if (server.live().isEmpty()) {
      throw refusal(Status.UNAVAILABLE, "the node is down");
    }
    return server;
  }
}
