package dev.slipway.simulator.apid;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.AdminKubeconfig;
import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.simulator.rack.Fault;
import dev.slipway.simulator.rack.Machined;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.Ack;
import dev.slipway.talos.api.wire.AckReply;
import dev.slipway.talos.api.wire.Applied;
import dev.slipway.talos.api.wire.ApplyCall;
import dev.slipway.talos.api.wire.ApplyReply;
import dev.slipway.talos.api.wire.BootstrapCall;
import dev.slipway.talos.api.wire.Chunk;
import dev.slipway.talos.api.wire.MachineServiceGrpc;
import dev.slipway.talos.api.wire.MemberList;
import dev.slipway.talos.api.wire.MemberListCall;
import dev.slipway.talos.api.wire.MemberListReply;
import dev.slipway.talos.api.wire.NodeServices;
import dev.slipway.talos.api.wire.NodeVersion;
import dev.slipway.talos.api.wire.Nothing;
import dev.slipway.talos.api.wire.PullCall;
import dev.slipway.talos.api.wire.ReadCall;
import dev.slipway.talos.api.wire.RebootCall;
import dev.slipway.talos.api.wire.RemoveMemberCall;
import dev.slipway.talos.api.wire.ResetCall;
import dev.slipway.talos.api.wire.ServiceListReply;
import dev.slipway.talos.api.wire.UpgradeCall;
import dev.slipway.talos.api.wire.VersionReply;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * Turns gRPC calls into questions to nodes, and their answers into replies. Methods that are not
 * here answer UNIMPLEMENTED.
 */
final class MachineApi extends MachineServiceGrpc.MachineServiceImplBase {
  private static final int CHUNK_BYTES = 1 << 16;

  private final Rack rack;
  private final Machined machined;
  private final EtcdSnapshots snapshots;
  private final Router router;
  private final Clock clock;

  MachineApi(Rack rack, Machined machined, EtcdSnapshots snapshots, Router router, Clock clock) {
    this.snapshots = snapshots;
    this.rack = rack;
    this.machined = machined;
    this.router = router;
    this.clock = clock;
  }

  @Override
  public void version(Nothing call, StreamObserver<VersionReply> reply) {
    send(
        reply,
        () ->
            VersionReply.newBuilder()
                .addAllMessages(
                    router.ask(
                        this::versionOf,
                        (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                        NodeVersion.getDefaultInstance()))
                .build());
  }

  @Override
  public void serviceList(Nothing call, StreamObserver<ServiceListReply> reply) {
    send(
        reply,
        () ->
            ServiceListReply.newBuilder()
                .addAllMessages(
                    router.ask(
                        this::servicesOf,
                        (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                        NodeServices.getDefaultInstance()))
                .build());
  }

  @Override
  public void etcdMemberList(MemberListCall call, StreamObserver<MemberListReply> reply) {
    send(
        reply,
        () ->
            MemberListReply.newBuilder()
                .addAllMessages(
                    router.ask(
                        host -> membersOf(host, call),
                        (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                        MemberList.getDefaultInstance()))
                .build());
  }

  @Override
  public void applyConfiguration(ApplyCall call, StreamObserver<ApplyReply> reply) {
    send(
        reply,
        () ->
            ApplyReply.newBuilder()
                .addAllMessages(
                    router.ask(
                        host -> apply(host, call),
                        (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                        Applied.getDefaultInstance()))
                .build());
  }

  @Override
  public void kubeconfig(Nothing call, StreamObserver<Chunk> reply) {
    sendAll(
        reply,
        () ->
            router.ask(
                this::kubeconfigOf,
                (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                Chunk.getDefaultInstance()));
  }

  @Override
  public void bootstrap(BootstrapCall call, StreamObserver<AckReply> reply) {
    LossyReply<AckReply> lossy = new LossyReply<>(reply);
    acknowledge(
        lossy,
        host -> {
          if (call.getRecoverEtcd()) {
            snapshots.recover(host);
          } else {
            machined.bootstrap(host);
          }
          if (rack.view().host(host).faults().contains(Fault.REPLY)) {
            lossy.lose();
          }
        });
  }

  @Override
  public void etcdSnapshot(Nothing call, StreamObserver<Chunk> reply) {
    sendAll(
        reply,
        () -> {
          ByteString whole =
              ByteString.copyFrom(
                  router.ask(snapshots::take, (bytes, origin) -> bytes, new byte[0]).get(0));
          return IntStream.iterate(0, at -> at < whole.size(), at -> at + CHUNK_BYTES)
              .mapToObj(
                  at ->
                      Chunk.newBuilder()
                          .setContent(whole.substring(at, Math.min(whole.size(), at + CHUNK_BYTES)))
                          .build())
              .toList();
        });
  }

  @Override
  public StreamObserver<Chunk> etcdRecover(StreamObserver<AckReply> reply) {
    return new SnapshotUpload(
        snapshot -> acknowledge(reply, host -> snapshots.receive(host, snapshot)));
  }

  @Override
  public void reboot(RebootCall call, StreamObserver<AckReply> reply) {
    acknowledge(reply, machined::reboot);
  }

  @Override
  public void imagePull(PullCall call, StreamObserver<AckReply> reply) {
    acknowledge(reply, host -> machined.pullImage(host, call));
  }

  @Override
  public void upgrade(UpgradeCall call, StreamObserver<AckReply> reply) {
    acknowledge(reply, host -> machined.upgrade(host, call));
  }

  @Override
  public void read(ReadCall call, StreamObserver<Chunk> reply) {
    sendAll(
        reply,
        () ->
            router.ask(
                host -> fileOf(host, call.getPath()),
                (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                Chunk.getDefaultInstance()));
  }

  @Override
  public void reset(ResetCall call, StreamObserver<AckReply> reply) {
    acknowledge(reply, host -> machined.reset(host, call));
  }

  @Override
  public void etcdLeaveCluster(Nothing call, StreamObserver<AckReply> reply) {
    acknowledge(reply, machined::leaveEtcd);
  }

  @Override
  public void etcdRemoveMemberByID(RemoveMemberCall call, StreamObserver<AckReply> reply) {
    acknowledge(reply, host -> machined.removeEtcdMember(host, call.getMemberId()));
  }

  private NodeVersion versionOf(String host) {
    TalosImage image = talosOf(host).image();
    return NodeVersion.newBuilder()
        .setBuild(
            NodeVersion.Build.newBuilder()
                .setTag(image.version())
                .setCommit("simulated")
                .setOs("linux")
                .setArch("amd64"))
        .setPlatform(
            NodeVersion.Platform.newBuilder().setName(image.platform()).setMode(image.mode()))
        .setFeatures(NodeVersion.Features.newBuilder().setRbac(true))
        .build();
  }

  private NodeServices servicesOf(String host) {
    NodeServices.Builder list = NodeServices.newBuilder();
    for (NodeService service : machined.services(host)) {
      list.addServicesBuilder()
          .setId(service.id())
          .setState(service.state())
          .setEvents(Nothing.getDefaultInstance())
          .getHealthBuilder()
          .setHealthy(service.healthy())
          .setUnknown(!service.state().equals("Running"));
    }
    return list.build();
  }

  private MemberList membersOf(String host, MemberListCall call) {
    MemberList.Builder list = MemberList.newBuilder();
    for (EtcdMember member : machined.etcdMembers(host, call.getQueryLocal())) {
      list.addMembersBuilder()
          .setId(member.id())
          .setHostname(member.hostname())
          .addAllPeerUrls(member.peerUrls())
          .addAllClientUrls(
              member.peerUrls().stream().map(url -> url.replace(":2380", ":2379")).toList());
    }
    return list.build();
  }

  private Applied apply(String host, ApplyCall call) {
    ApplyCall.Mode mode = machined.apply(host, call);
    return Applied.newBuilder()
        .setMode(mode)
        .setDetails((call.getDryRun() ? "Would apply" : "Applied") + " the config in mode " + mode)
        .build();
  }

  private Chunk fileOf(String host, String path) {
    if (!path.equals(TalosClient.BOOT_ID_FILE)) {
      throw Status.NOT_FOUND
          .withDescription("a simulated node has no such file")
          .asRuntimeException();
    }
    return Chunk.newBuilder()
        .setContent(ByteString.copyFromUtf8(talosOf(host).bootId() + "\n"))
        .build();
  }

  private Chunk kubeconfigOf(String host) {
    MachineConfig config =
        talosOf(host)
            .config()
            .filter(MachineConfig::controlPlane)
            .orElseThrow(
                () ->
                    Status.UNIMPLEMENTED
                        .withDescription("kubeconfig is only available on control plane nodes")
                        .asRuntimeException());
    byte[] text = AdminKubeconfig.of(config, clock).getBytes(UTF_8);
    ByteString.Output archive = ByteString.newOutput();
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(archive))) {
      TarArchiveEntry entry = new TarArchiveEntry("kubeconfig");
      entry.setSize(text.length);
      entry.setMode(0600);
      tar.putArchiveEntry(entry);
      tar.write(text);
      tar.closeArchiveEntry();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Chunk.newBuilder().setContent(archive.toByteString()).build();
  }

  private RackView.Talos talosOf(String host) {
    return rack.view()
        .host(host)
        .talos()
        .orElseThrow(
            () -> Status.UNAVAILABLE.withDescription("the node is down").asRuntimeException());
  }

  private void acknowledge(StreamObserver<AckReply> reply, Consumer<String> action) {
    Function<String, Ack> act =
        host -> {
          action.accept(host);
          return Ack.getDefaultInstance();
        };
    send(
        reply,
        () ->
            AckReply.newBuilder()
                .addAllMessages(
                    router.ask(
                        act,
                        (answer, origin) -> answer.toBuilder().setOrigin(origin).build(),
                        Ack.getDefaultInstance()))
                .build());
  }

  private static <R> void send(StreamObserver<R> reply, Supplier<R> message) {
    sendAll(reply, () -> List.of(message.get()));
  }

  private static <R> void sendAll(StreamObserver<R> reply, Supplier<List<R>> messages) {
    try {
      messages.get().forEach(reply::onNext);
      reply.onCompleted();
    } catch (StatusRuntimeException e) {
      reply.onError(e);
    }
  }
}
