package dev.slipway.simulator.cluster;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.RackView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether a cluster's Kubernetes API is served. */
final class ServingPolicy {
  sealed interface Decision {}

  record Serve(LoopbackEndpoint endpoint, ParsedConfig config) implements Decision {}

  record Withhold(String reason) implements Decision {}

  /** No disk holds the cluster's data any more. */
  record Gone() implements Decision {}

  private ServingPolicy() {}

  /** Decides for one of the clusters, which are listed oldest first. */
  static Decision decide(String id, List<RackView.Cluster> clusters) {
    List<LoopbackEndpoint> taken = new ArrayList<>();
    for (RackView.Cluster cluster : clusters) {
      Optional<LoopbackEndpoint> endpoint =
          cluster.config().flatMap(config -> LoopbackEndpoint.ifLoopback(config.endpoint()));
      if (!cluster.id().equals(id)) {
        endpoint.ifPresent(taken::add);
      } else if (cluster.config().isEmpty()) {
        return new Withhold("etcd has no quorum, or no member can hold the VIP");
      } else if (endpoint.isEmpty()) {
        return new Withhold(
            "its endpoint "
                + cluster.config().get().endpoint()
                + " is not a loopback address, so it is never bound or dialled");
      } else if (taken.stream().anyMatch(endpoint.get()::collidesWith)) {
        return new Withhold("an older cluster is served on its endpoint");
      } else {
        return new Serve(endpoint.get(), cluster.config().get());
      }
    }
    return new Gone();
  }
}
