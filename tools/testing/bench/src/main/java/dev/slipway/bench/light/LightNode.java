package dev.slipway.bench.light;

import com.google.protobuf.ByteString;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.AckReply;
import dev.slipway.talos.api.wire.BootstrapCall;
import dev.slipway.talos.api.wire.Chunk;
import dev.slipway.talos.api.wire.MachineServiceGrpc;
import dev.slipway.talos.api.wire.MemberListCall;
import dev.slipway.talos.api.wire.MemberListReply;
import dev.slipway.talos.api.wire.NodeServices;
import dev.slipway.talos.api.wire.Nothing;
import dev.slipway.talos.api.wire.ReadCall;
import dev.slipway.talos.api.wire.ServiceListReply;
import dev.slipway.talos.api.wire.VersionReply;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A booted Talos node behind gRPC and mutual TLS. It answers Version, ServiceList, Read of the boot
 * id, Bootstrap and EtcdMemberList; a control plane is the only member of its etcd.
 */
final class LightNode extends MachineServiceGrpc.MachineServiceImplBase {
  private final String hostname;
  private final String address;
  private final LightCluster cluster;
  final String bootId = UUID.randomUUID().toString();
  private final Optional<CertificateAuthority> kubernetesAuthority;

  /** Only a control plane has the key of Kubernetes' authority. */
  LightNode(
      String hostname,
      String address,
      LightCluster cluster,
      Optional<CertificateAuthority> kubernetesAuthority) {
    this.hostname = hostname;
    this.address = address;
    this.cluster = cluster;
    this.kubernetesAuthority = kubernetesAuthority;
  }

  Server listen(CertificateAuthority authority) {
    Credential own =
        authority.issue(
            CertificateRequest.server(
                Subject.of(hostname),
                List.of(address),
                KeyType.ED25519,
                LightCluster.CERTIFICATE_LIFE),
            Clock.systemUTC());
    SslContextBuilder tls =
        SslContextBuilder.forServer(Tls.keyManager(own))
            .protocols("TLSv1.3")
            .clientAuth(ClientAuth.REQUIRE)
            .trustManager(authority.credential().certificate());
    try {
      return NettyServerBuilder.forAddress(new InetSocketAddress(address, TalosClient.PORT))
          .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
          .addService(this)
          .build()
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void version(Nothing call, StreamObserver<VersionReply> reply) {
    VersionReply.Builder answer = VersionReply.newBuilder();
    answer.addMessagesBuilder().getBuildBuilder().setTag(LightSite.TALOS);
    send(reply, answer.build());
  }

  @Override
  public void read(ReadCall call, StreamObserver<Chunk> reply) {
    send(reply, Chunk.newBuilder().setContent(ByteString.copyFromUtf8(bootId)).build());
  }

  @Override
  public void serviceList(Nothing call, StreamObserver<ServiceListReply> reply) {
    ServiceListReply.Builder answer = ServiceListReply.newBuilder();
    NodeServices.Builder services = answer.addMessagesBuilder();
    services
        .addServicesBuilder()
        .setId("kubelet")
        .setState("Running")
        .getHealthBuilder()
        .setHealthy(true);
    if (kubernetesAuthority.isPresent()) {
      boolean runs = cluster.serves();
      services
          .addServicesBuilder()
          .setId("etcd")
          .setState(runs ? "Running" : "Preparing")
          .getHealthBuilder()
          .setHealthy(runs);
    }
    send(reply, answer.build());
  }

  @Override
  public synchronized void bootstrap(BootstrapCall call, StreamObserver<AckReply> reply) {
    if (kubernetesAuthority.isEmpty()) {
      reply.onError(Status.FAILED_PRECONDITION.asException());
    } else if (cluster.serves()) {
      reply.onError(Status.ALREADY_EXISTS.asException());
    } else {
      cluster.serve(kubernetesAuthority.get());
      AckReply.Builder answer = AckReply.newBuilder();
      answer.addMessagesBuilder();
      send(reply, answer.build());
    }
  }

  @Override
  public void etcdMemberList(MemberListCall call, StreamObserver<MemberListReply> reply) {
    MemberListReply.Builder answer = MemberListReply.newBuilder();
    answer
        .addMessagesBuilder()
        .addMembersBuilder()
        .setId(1)
        .setHostname(hostname)
        .addPeerUrls("https://" + address + ":2380");
    send(reply, answer.build());
  }

  private <T> void send(StreamObserver<T> reply, T answer) {
    if (!cluster.hangs()) {
      reply.onNext(answer);
      reply.onCompleted();
    }
  }
}
