package dev.slipway.talos.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ReadLimits;
import dev.slipway.talos.api.wire.ApplyCall;
import dev.slipway.talos.api.wire.BootstrapCall;
import dev.slipway.talos.api.wire.Chunk;
import dev.slipway.talos.api.wire.MachineServiceGrpc;
import dev.slipway.talos.api.wire.MachineServiceGrpc.MachineServiceBlockingStub;
import dev.slipway.talos.api.wire.MemberListCall;
import dev.slipway.talos.api.wire.Nothing;
import dev.slipway.talos.api.wire.PullCall;
import dev.slipway.talos.api.wire.ReadCall;
import dev.slipway.talos.api.wire.RebootCall;
import dev.slipway.talos.api.wire.RemoveMemberCall;
import dev.slipway.talos.api.wire.ResetCall;
import dev.slipway.talos.api.wire.ResourceCall;
import dev.slipway.talos.api.wire.StateGrpc;
import dev.slipway.talos.api.wire.UpgradeCall;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLException;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * A connection to one Talos node. Each call blocks for at most the timeout and fails with a {@link
 * TalosException}.
 *
 * <p>After a failed connection gRPC backs off, and calls fail at once in the meantime. To poll a
 * node that is still booting, open a client for each attempt.
 */
public final class TalosClient implements AutoCloseable {
  /** The port of the Talos API on every node. */
  public static final int PORT = 50000;

  /** The resource that holds the config that a node runs with. */
  public static final ResourceCall ACTIVE_CONFIG =
      ResourceCall.newBuilder()
          .setNamespace("config")
          .setType("MachineConfigs.config.talos.dev")
          .setId("v1alpha1")
          .build();

  public static final String BOOT_ID_FILE = "/proc/sys/kernel/random/boot_id";

  /** How long Talos keeps trying to pull an image. */
  public static final Duration PULL_TIMEOUT = Duration.ofMinutes(20);

  private static final ReadLimits LIMITS = ReadLimits.fromEnvironment();
  private static final Nothing NOTHING = Nothing.getDefaultInstance();
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int MAX_KUBECONFIG_BYTES = 1 << 20;
  private static final int MAX_BOOT_ID_BYTES = 64;

  private static final Pattern MINOR = Pattern.compile("v1\\.(\\d{1,4})\\..*");

  // The minor releases of Talos that brought each.
  private static final int STREAMS_UPGRADES = 13;
  private static final int HAS_ETCD_VOLUME = 14;

  /** The one call that carries a config. The node's errors may quote that, so they are dropped. */
  private static final String APPLY = "ApplyConfiguration";

  /** How a node took the request to bootstrap. */
  public enum Bootstrapped {
    NOW,
    /** The node already had etcd data. */
    BEFORE
  }

  /** How a node took the request to upgrade. */
  public enum Upgrading {
    REBOOTS_ITSELF,
    /** It has installed the new Talos, and runs the old one until it is rebooted. */
    AWAITS_REBOOT
  }

  private final String address;
  private final ManagedChannel channel;
  private final Duration timeout;
  private final ReadLimits limits;

  TalosClient(String address, SslContext tls, Duration timeout) {
    this(address, NettyChannelBuilder.forAddress(address, PORT).sslContext(tls), timeout, LIMITS);
  }

  TalosClient(String address, NettyChannelBuilder node, Duration timeout, ReadLimits limits) {
    this.address = address;
    this.timeout = timeout;
    this.limits = limits;
    this.channel =
        node.maxInboundMessageSize(limits.asInt(Limit.TALOS_REPLY_BYTES))
            .proxyDetector(target -> null)
            // Whether a call may be sent twice is the caller's decision.
            .disableRetry()
            .build();
  }

  static SslContext context(SslContextBuilder tls) {
    try {
      return GrpcSslContexts.configure(tls, SslProvider.JDK).build();
    } catch (SSLException e) {
      throw new IllegalArgumentException("The Talos credentials cannot be used for TLS", e);
    }
  }

  /**
   * Opens a client for a node in maintenance mode, which takes a config and little else. Such a
   * node has a self-signed certificate, so nothing proves who answers.
   */
  public static TalosClient connectUnverified(String address, Duration timeout) {
    return new TalosClient(
        address,
        context(SslContextBuilder.forClient().trustManager(InsecureTrustManagerFactory.INSTANCE)),
        timeout);
  }

  /**
   * What a node runs.
   *
   * @param version such as {@code v1.12.6}
   * @param platform where its Talos looks for a config, such as {@code openstack} or {@code metal}
   */
  public record Build(String version, String platform) {}

  public Build build() {
    var answer = ask("Version", node -> node.version(NOTHING).getMessagesList());
    return new Build(answer.getBuild().getTag(), answer.getPlatform().getName());
  }

  /** Returns the version of Talos that runs, such as {@code v1.12.6}. */
  public String version() {
    return build().version();
  }

  /** Returns the kernel's id of this boot, which the kubelet also reports in its Node. */
  public String bootId() {
    ReadCall file = ReadCall.newBuilder().setPath(BOOT_ID_FILE).build();
    return call("Read", node -> receive(node.read(file), MAX_BOOT_ID_BYTES)).toStringUtf8().strip();
  }

  /** Returns the config that the node runs with. It holds the cluster's keys. */
  public String activeConfig() {
    try {
      return StateGrpc.newBlockingStub(channel)
          .withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)
          .get(ACTIVE_CONFIG)
          .getResource()
          .getSpec()
          .getConfig()
          .getYaml()
          .toStringUtf8();
    } catch (StatusRuntimeException e) {
      throw failure("Get", e.getStatus());
    }
  }

  public List<NodeService> services() {
    return ask("ServiceList", node -> node.serviceList(NOTHING).getMessagesList())
        .getServicesList()
        .stream()
        .map(
            each ->
                new NodeService(
                    each.getId(),
                    each.getState(),
                    each.getHealth().getHealthy() && !each.getHealth().getUnknown()))
        .toList();
  }

  /**
   * Starts a new etcd on this node. The node looks only at its own disk: a control plane that has
   * not yet joined the others starts a second cluster.
   */
  public Bootstrapped bootstrap() {
    return bootstrap(BootstrapCall.getDefaultInstance());
  }

  private Bootstrapped bootstrap(BootstrapCall request) {
    try {
      call("Bootstrap", node -> node.bootstrap(request));
      return Bootstrapped.NOW;
    } catch (TalosException e) {
      if (e.failure() == TalosFailure.ALREADY_EXISTS) {
        return Bootstrapped.BEFORE;
      }
      throw e;
    }
  }

  /** As {@link #bootstrap()}, with the data of the snapshot that was uploaded to this node. */
  public Bootstrapped bootstrapFromSnapshot() {
    return bootstrap(BootstrapCall.newBuilder().setRecoverEtcd(true).build());
  }

  /** Writes a snapshot of this node's etcd. The timeout covers the whole transfer. */
  public void snapshotEtcd(OutputStream out) throws IOException {
    try {
      Iterator<Chunk> chunks = call("EtcdSnapshot", node -> node.etcdSnapshot(NOTHING));
      long size = 0;
      while (chunks.hasNext()) {
        ByteString chunk = chunks.next().getContent();
        size += chunk.size();
        limits.require(Limit.TALOS_SNAPSHOT_BYTES, size, "the snapshot");
        chunk.writeTo(out);
      }
    } catch (LimitPassed e) {
      throw new TalosException("EtcdSnapshot", address, TalosFailure.FAILED, e.message());
    } catch (StatusRuntimeException e) {
      throw failure("EtcdSnapshot", e.getStatus());
    }
  }

  /** Sends this node a snapshot to bootstrap from. The timeout covers the whole transfer. */
  public void uploadEtcdSnapshot(InputStream snapshot) {
    var upload =
        MachineServiceGrpc.newBlockingV2Stub(channel)
            .withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)
            .etcdRecover();
    try {
      byte[] piece = snapshot.readNBytes(CHUNK_BYTES);
      while (piece.length > 0
          && upload.write(Chunk.newBuilder().setContent(ByteString.copyFrom(piece)).build())) {
        piece = snapshot.readNBytes(CHUNK_BYTES);
      }
      upload.halfClose();
      while (upload.hasNext()) {
        var unused = upload.read();
      }
    } catch (StatusException e) {
      throw TalosException.of("EtcdRecover", address, e.getStatus(), false);
    } catch (IOException | InterruptedException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      upload.cancel("the snapshot is incomplete", null);
      throw new TalosException(
          "EtcdRecover", address, TalosFailure.FAILED, "the snapshot could not be sent whole");
    }
  }

  /**
   * Wipes the partition with etcd's data, keeps the config, and reboots. The node answers before it
   * acts.
   */
  public void eraseEphemeral() {
    ResetCall.Builder reset =
        ResetCall.newBuilder()
            .setReboot(true)
            .setScope(ResetCall.Scope.SYSTEM_DISK)
            .addPartitions(ResetCall.Partition.newBuilder().setLabel("EPHEMERAL").setWipe(true));
    if (runsAtLeast(HAS_ETCD_VOLUME)) {
      // It may be a partition of its own. If it is not, Talos takes it as part of EPHEMERAL.
      reset.addPartitions(ResetCall.Partition.newBuilder().setLabel("ETCD").setWipe(true));
    }
    call("Reset", node -> node.reset(reset.build()));
  }

  /** Returns a new admin kubeconfig. A control plane makes one whether or not Kubernetes runs. */
  public String kubeconfig() {
    ByteString archive =
        call("Kubeconfig", node -> receive(node.kubeconfig(NOTHING), MAX_KUBECONFIG_BYTES));
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(archive.newInput()))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        if (entry.getName().equals("kubeconfig") && entry.getSize() <= MAX_KUBECONFIG_BYTES) {
          return new String(tar.readAllBytes(), UTF_8);
        }
      }
    } catch (IOException e) {
      throw new TalosException(
          "Kubeconfig", address, TalosFailure.FAILED, "the reply is not a tar.gz");
    }
    throw new TalosException(
        "Kubeconfig",
        address,
        TalosFailure.FAILED,
        "the reply holds no kubeconfig of at most 1 MiB");
  }

  /** Lists the members of this node's own etcd, which needs quorum to answer. */
  public List<EtcdMember> etcdMembers() {
    var local = MemberListCall.newBuilder().setQueryLocal(true).build();
    return ask("EtcdMemberList", node -> node.etcdMemberList(local).getMessagesList())
        .getMembersList()
        .stream()
        .map(
            each ->
                new EtcdMember(
                    each.getId(), each.getHostname(), each.getPeerUrlsList(), each.getLearner()))
        .toList();
  }

  /** Takes this node out of etcd and deletes its etcd data. */
  public void leaveEtcd() {
    call("EtcdLeaveCluster", node -> node.etcdLeaveCluster(NOTHING));
  }

  /** Removes another member. Fails with {@link TalosFailure#NOT_FOUND} if it is gone. */
  public void removeEtcdMember(long id) {
    call(
        "EtcdRemoveMemberByID",
        node -> node.etcdRemoveMemberByID(RemoveMemberCall.newBuilder().setMemberId(id).build()));
  }

  /** Applies a machine config, and returns the mode that the node used: never {@code AUTO}. */
  public ApplyMode applyConfiguration(String config, ApplyMode mode) {
    return apply(config, mode, false);
  }

  /** Returns the mode that the node would use for this config, and changes nothing. */
  public ApplyMode dryRunConfiguration(String config, ApplyMode mode) {
    return apply(config, mode, true);
  }

  /**
   * Pulls an image into the system namespace, and blocks for up to {@link #PULL_TIMEOUT}. Fails
   * with {@link TalosFailure#NOT_FOUND} if the registry has no such image.
   *
   * <p>This proves that the node can get the image. Before Talos 1.13 {@link #upgrade} downloads it
   * again, since Talos serves the two calls from different containerd instances.
   */
  public void pullImage(String reference) {
    if (runsAtLeast(STREAMS_UPGRADES)) {
      var unused = new StreamingUpgrade(address, channel).pull(reference);
      return;
    }
    PullCall pull =
        PullCall.newBuilder()
            .setNamespace(PullCall.Namespace.NS_SYSTEM)
            .setReference(reference)
            .build();
    call(
        "ImagePull",
        node ->
            node.withDeadlineAfter(PULL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).imagePull(pull));
  }

  /**
   * Asks the node to install another Talos, keeping its data. Before Talos 1.13 it pulls the
   * installer, answers, and then acts; if the installer fails, it comes back on its old version.
   */
  public Upgrading upgrade(String installerImage) {
    if (runsAtLeast(STREAMS_UPGRADES)) {
      new StreamingUpgrade(address, channel).install(installerImage);
      return Upgrading.AWAITS_REBOOT;
    }
    call(
        "Upgrade",
        node ->
            node.upgrade(
                UpgradeCall.newBuilder()
                    .setInstallerImage(installerImage)
                    .setPreserve(true)
                    .build()));
    return Upgrading.REBOOTS_ITSELF;
  }

  /** Asks for a reboot. The node answers before it goes down. */
  public void reboot() {
    call("Reboot", node -> node.reboot(RebootCall.getDefaultInstance()));
  }

  /**
   * Wipes the system disk, and no other. The node answers before it acts.
   *
   * @param graceful drain the Node and leave etcd first
   * @param reboot restart afterwards, in place of powering off
   */
  public void reset(boolean graceful, boolean reboot) {
    call(
        "Reset",
        node ->
            node.reset(
                ResetCall.newBuilder()
                    .setGraceful(graceful)
                    .setReboot(reboot)
                    .setScope(ResetCall.Scope.SYSTEM_DISK)
                    .build()));
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private boolean runsAtLeast(int minor) {
    Matcher version = MINOR.matcher(version());
    return version.matches() && Integer.parseInt(version.group(1)) >= minor;
  }

  private ApplyMode apply(String config, ApplyMode mode, boolean dryRun) {
    ApplyCall request =
        ApplyCall.newBuilder()
            .setConfig(ByteString.copyFromUtf8(config))
            .setMode(ApplyCall.Mode.valueOf(mode.name()))
            .setDryRun(dryRun)
            .build();
    ApplyCall.Mode used =
        ask(APPLY, node -> node.applyConfiguration(request).getMessagesList()).getMode();
    if (used == ApplyCall.Mode.UNRECOGNIZED) {
      throw new TalosException(
          APPLY, address, TalosFailure.FAILED, "the reply names an unknown mode");
    }
    return ApplyMode.valueOf(used.name());
  }

  private static ByteString receive(Iterator<Chunk> chunks, int limit) {
    ByteString received = ByteString.EMPTY;
    while (chunks.hasNext() && received.size() < limit) {
      received = received.concat(chunks.next().getContent());
    }
    return received;
  }

  private <T> T ask(String name, Function<MachineServiceBlockingStub, List<T>> question) {
    List<T> answers = call(name, question);
    if (answers.size() != 1) {
      throw new TalosException(
          name, address, TalosFailure.FAILED, "the reply holds " + answers.size() + " answers");
    }
    return answers.get(0);
  }

  private <T> T call(String name, Function<MachineServiceBlockingStub, T> call) {
    try {
      return call.apply(
          MachineServiceGrpc.newBlockingStub(channel)
              .withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS));
    } catch (StatusRuntimeException e) {
      throw failure(name, e.getStatus());
    }
  }

  private TalosException failure(String call, Status status) {
    // A node that finds a request too large has the same code, and other words.
    boolean tooLarge =
        status.getCode() == Status.Code.RESOURCE_EXHAUSTED
            && String.valueOf(status.getDescription()).contains("exceeds maximum size");
    return tooLarge
        ? new TalosException(
            call,
            address,
            TalosFailure.FAILED,
            limits.passed(Limit.TALOS_REPLY_BYTES, "the reply").message())
        : TalosException.of(call, address, status, call.equals(APPLY));
  }
}
