package dev.slipway.talos.node;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosConnector;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Talos API of one cluster's nodes. */
public final class TalosNodes {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** The result of probing a node. */
  public sealed interface Probe {}

  /** {@code etcd} is null on a worker, and on a control plane early in its boot. */
  public record Answered(
      String address,
      String version,
      String platform,
      String bootId,
      boolean kubeletHealthy,
      @Nullable NodeService etcd)
      implements Probe {
    public boolean etcdHealthy() {
      return etcd != null && etcd.healthy() && etcd.state().equals("Running");
    }
  }

  public record Silent(TalosFailure failure) implements Probe {}

  /** A bundle that is read again is the same object, for as long as it is in use. */
  private static final LoadingCache<SecretsBundle, TalosConnector> CONNECTORS =
      Caffeine.newBuilder()
          .weakKeys()
          .expireAfterWrite(Duration.ofHours(1))
          .build(TalosNodes::connectorFor);

  private final SecretsBundle bundle;

  public TalosNodes(SecretsBundle bundle) {
    this.bundle = bundle;
  }

  private static TalosConnector connectorFor(SecretsBundle bundle) {
    return new TalosConnector(
        bundle.talosAuthority(), ClientFiles.talosAdmin(bundle, Clock.systemUTC()));
  }

  /** The caller closes it. */
  public TalosClient connect(String address) {
    return connect(address, TIMEOUT);
  }

  public TalosClient connect(String address, Duration timeout) {
    return CONNECTORS.get(bundle).connect(address, timeout);
  }

  /**
   * Tries the addresses in turn. If all fail, it prefers a failure that shows that something
   * listens.
   */
  public Probe probe(List<String> addresses) {
    TalosFailure failure = TalosFailure.UNREACHABLE;
    for (String address : addresses) {
      try (TalosClient node = connect(address)) {
        List<NodeService> services = node.services();
        TalosClient.Build build = node.build();
        return new Answered(
            address,
            build.version(),
            build.platform(),
            node.bootId(),
            services.stream()
                .anyMatch(service -> service.id().equals("kubelet") && service.healthy()),
            services.stream()
                .filter(service -> service.id().equals("etcd"))
                .findFirst()
                .orElse(null));
      } catch (TalosException e) {
        if (e.failure() != TalosFailure.UNREACHABLE && e.failure() != TalosFailure.TIMED_OUT) {
          failure = e.failure();
        }
      }
    }
    return new Silent(failure);
  }
}
