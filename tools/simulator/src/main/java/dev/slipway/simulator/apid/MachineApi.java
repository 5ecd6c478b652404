package dev.slipway.simulator.apid;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.AdminKubeconfig;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.simulator.rack.HostFault;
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
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Implements Talos' MachineService for one node. Other methods answer UNIMPLEMENTED. */
final class MachineApi extends MachineServiceGrpc.MachineServiceImplBase {
  private static final int CHUNK_BYTES = 1 << 16;

  private final Rack rack;
  private final Machined machined;
  private final EtcdSnapshots snapshots;
  private final NodeRouter router;
  private final Clock clock;

  MachineApi(
      Rack rack, Machined machined, EtcdSnapshots snapshots, NodeRouter router, Clock clock) {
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
        this::versionOf,
        NodeVersion.getDefaultInstance(),
        all -> List.of(VersionReply.newBuilder().addAllMessages(all).build()));
  }

  @Override
  public void serviceList(Nothing call, StreamObserver<ServiceListReply> reply) {
    send(
        reply,
        this::servicesOf,
        NodeServices.getDefaultInstance(),
        all -> List.of(ServiceListReply.newBuilder().addAllMessages(all).build()));
  }

  @Override
  public void etcdMemberList(MemberListCall call, StreamObserver<MemberListReply> reply) {
    send(
        reply,
        host -> membersOf(host, call),
        MemberList.getDefaultInstance(),
        all -> List.of(MemberListReply.newBuilder().addAllMessages(all).build()));
  }

  @Override
  public void applyConfiguration(ApplyCall call, StreamObserver<ApplyReply> reply) {
    send(
        reply,
        host -> apply(host, call),
        Applied.getDefaultInstance(),
        all -> List.of(ApplyReply.newBuilder().addAllMessages(all).build()));
  }

  @Override
  public void kubeconfig(Nothing call, StreamObserver<Chunk> reply) {
    send(reply, this::kubeconfigOf, Chunk.getDefaultInstance(), all -> all);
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
          if (rack.view().host(host).faults().contains(HostFault.REPLY)) {
            lossy.lose();
          }
        });
  }

  @Override
  public void etcdSnapshot(Nothing call, StreamObserver<Chunk> reply) {
    send(
        reply,
        host -> Chunk.newBuilder().setContent(ByteString.copyFrom(snapshots.take(host))).build(),
        Chunk.getDefaultInstance(),
        all -> split(all.get(0).getContent()));
  }

  private static List<Chunk> split(ByteString whole) {
    return IntStream.iterate(0, at -> at < whole.size(), at -> at + CHUNK_BYTES)
        .mapToObj(at -> whole.substring(at, Math.min(whole.size(), at + CHUNK_BYTES)))
        .map(piece -> Chunk.newBuilder().setContent(piece).build())
        .toList();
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
    send(reply, host -> fileOf(host, call.getPath()), Chunk.getDefaultInstance(), all -> all);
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
      throw refusal(Status.NOT_FOUND, "a simulated node has no such file");
    }
    return Chunk.newBuilder()
        .setContent(ByteString.copyFromUtf8(talosOf(host).bootId() + "\n"))
        .build();
  }

  private Chunk kubeconfigOf(String host) {
    ParsedConfig config = talosOf(host).config().orElse(null);
    if (config == null || !config.controlPlane()) {
      throw refusal(Status.UNIMPLEMENTED, "kubeconfig is only available on control plane nodes");
    }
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
        .orElseThrow(() -> refusal(Status.UNAVAILABLE, "the node is down"));
  }

  private void acknowledge(StreamObserver<AckReply> reply, Consumer<String> action) {
    Function<String, Ack> act =
        host -> {
          action.accept(host);
          return Ack.getDefaultInstance();
        };
    send(
        reply,
        act,
        Ack.getDefaultInstance(),
        all -> List.of(AckReply.newBuilder().addAllMessages(all).build()));
  }

  /**
   * Asks each node that the call is addressed to, and sends what {@code wrap} makes of the answers.
   */
  private <M extends Message, R> void send(
      StreamObserver<R> reply, Function<String, M> ask, M empty, Function<List<M>, List<R>> wrap) {
    try {
      wrap.apply(router.ask(ask, empty)).forEach(reply::onNext);
      reply.onCompleted();
    } catch (StatusRuntimeException e) {
      reply.onError(e);
    }
  }
}
