package dev.slipway.simulator.apid;

import dev.slipway.pki.Credential;
import dev.slipway.pki.Tls;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.rack.ApiCertificate;
import dev.slipway.simulator.rack.Hardware;
import dev.slipway.simulator.rack.Machined;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.simulator.work.WorkQueue;
import dev.slipway.talos.api.TalosClient;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a gRPC server listening on each host whose Talos has a certificate, and on no other. */
public final class Listeners implements AutoCloseable {
  /**
   * What a listener's TLS is made from. Without authorities it is in maintenance mode and lets
   * anyone in.
   */
  private record Setup(String address, ApiCertificate certificate, Optional<String> authorities) {}

  private record Listener(Setup setup, Server server) {}

  private final Rack rack;
  private final Machined machined;
  private final EtcdSnapshots snapshots;
  private final Clock clock;
  private final Map<String, Listener> listeners = new ConcurrentHashMap<>();
  private final WorkQueue<String> queue;

  public Listeners(Rack rack, Machined machined, EtcdSnapshots snapshots, Clock clock) {
    this.snapshots = snapshots;
    this.rack = rack;
    this.machined = machined;
    this.clock = clock;
    this.queue = new WorkQueue<>("apid", this::sync);
    rack.onHostChange(queue::add);
    rack.view().hosts().keySet().forEach(queue::add);
  }

  /** Returns whether every node that should answer does. */
  public boolean inStep() {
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
    return host.talos()
        .flatMap(
            talos ->
                talos
                    .certificate()
                    .filter(unused -> talos.address().isPresent())
                    .map(
                        certificate ->
                            new Setup(
                                talos.address().orElseThrow(),
                                certificate,
                                talos.config().map(MachineConfig::acceptedAuthorities))));
  }

  private Server listen(Hardware hardware, Setup setup) {
    Credential own =
        Credential.fromPem(setup.certificate().certificatePem(), setup.certificate().keyPem());
    SslContextBuilder tls = SslContextBuilder.forServer(Tls.keyManager(own)).protocols("TLSv1.3");
    setup
        .authorities()
        .ifPresent(
            pem ->
                tls.clientAuth(ClientAuth.REQUIRE)
                    .trustManager(new ClientTrust(Tls.trustManager(pem))));
    MachineApi api =
        new MachineApi(rack, machined, snapshots, new Router(rack, hardware.name()), clock);
    try {
      return NettyServerBuilder.forAddress(new InetSocketAddress(setup.address(), TalosClient.PORT))
          .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
          .addService(ServerInterceptors.intercept(api, new Gate(setup.authorities().isEmpty())))
          .build()
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
