package dev.slipway.simulator.apid;

import dev.slipway.pki.Credential;
import dev.slipway.pki.Tls;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.ApiCertificate;
import dev.slipway.simulator.rack.HostHardware;
import dev.slipway.simulator.rack.Machined;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.simulator.support.RetryQueue;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.ImageServiceGrpc;
import dev.slipway.talos.api.wire.LifecycleServiceGrpc;
import io.grpc.Server;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a gRPC server listening on each host whose Talos has a certificate, and on no other. */
public final class ApidListeners implements AutoCloseable {
  /**
   * What a listener's TLS is made from. Without authorities it is in maintenance mode and lets
   * anyone in.
   */
  private record Setup(
      List<String> addresses, ApiCertificate certificate, Optional<String> authorities) {}

  private record Listener(Setup setup, Server server) {}

  private final Rack rack;
  private final Machined machined;
  private final EtcdSnapshots snapshots;
  private final Clock clock;
  private final Map<String, Listener> listeners = new ConcurrentHashMap<>();
  private final RetryQueue<String> queue;

  public ApidListeners(Rack rack, Machined machined, EtcdSnapshots snapshots, Clock clock) {
    this.snapshots = snapshots;
    this.rack = rack;
    this.machined = machined;
    this.clock = clock;
    this.queue = new RetryQueue<>("apid", this::sync);
    rack.onHostChange(queue::add);
    rack.view().hosts().keySet().forEach(queue::add);
  }

  /** Returns whether every node that should answer does. */
  public boolean allListening() {
    return rack.view().hosts().values().stream()
        .allMatch(host -> setupOf(host).isEmpty() || listeners.containsKey(host.hardware().name()));
  }

  @Override
  public void close() {
    queue.close();
    listeners.values().forEach(listener -> listener.server().shutdownNow());
  }

  private void sync(String name) {
    RackView.Host host = rack.view().host(name);
    Optional<Setup> wanted = setupOf(host);
    Listener open = listeners.get(name);
    if (open != null) {
      if (wanted.equals(Optional.of(open.setup()))) {
        return;
      }
      // Not shutdownNow: the call that brought a new config is still owed its reply.
      open.server().shutdown();
      listeners.remove(name);
    }
    wanted.ifPresent(
        setup -> listeners.put(name, new Listener(setup, listen(host.hardware(), setup))));
  }

  private static Optional<Setup> setupOf(RackView.Host host) {
    RackView.Talos talos = host.talos().orElse(null);
    if (talos == null || talos.addresses().isEmpty()) {
      return Optional.empty();
    }
    Optional<String> authorities = talos.config().map(ParsedConfig::acceptedAuthorities);
    return talos.certificate().map(own -> new Setup(talos.addresses(), own, authorities));
  }

  private Server listen(HostHardware hardware, Setup setup) {
    Credential own =
        Credential.fromPem(setup.certificate().certificatePem(), setup.certificate().keyPem());
    SslContextBuilder tls = SslContextBuilder.forServer(Tls.keyManager(own)).protocols("TLSv1.3");
    setup
        .authorities()
        .ifPresent(
            pem ->
                tls.clientAuth(ClientAuth.REQUIRE)
                    .trustManager(new ClientTrustManager(Tls.trustManager(pem))));
    NodeRouter router = new NodeRouter(rack, hardware.name());
    UpgradeApi upgrades = new UpgradeApi(machined, router);
    List<InetSocketAddress> sockets =
        setup.addresses().stream()
            .map(address -> new InetSocketAddress(address, TalosClient.PORT))
            .toList();
    NettyServerBuilder server = NettyServerBuilder.forAddress(sockets.get(0));
    sockets.stream().skip(1).forEach(server::addListenAddress);
    try {
      return server
          .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
          .addService(new MachineApi(rack, machined, snapshots, router, clock))
          .addService(new ResourceApi(rack, hardware.name()))
          .addService(ImageServiceGrpc.bindService(upgrades))
          .addService(LifecycleServiceGrpc.bindService(upgrades))
          .intercept(new RoleInterceptor(setup.authorities().isEmpty()))
          .build()
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
