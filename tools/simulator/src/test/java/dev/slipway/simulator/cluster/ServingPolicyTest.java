package dev.slipway.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.RackView;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServingPolicyTest {
  @Test
  void servesOnlyEndpointsWhoseTextIsLoopback() {
    assertThat(LoopbackEndpoint.ifLoopback("https://127.4.5.6:6443"))
        .contains(new LoopbackEndpoint("127.4.5.6", 6443));
    assertThat(LoopbackEndpoint.ifLoopback("https://[::1]"))
        .contains(new LoopbackEndpoint("::1", 443));
    assertThat(
            Stream.of(
                "https://192.0.2.1:6443",
                "https://0.0.0.0:6443",
                "https://127.0.0.1.example.com",
                "no url"))
        .allMatch(url -> LoopbackEndpoint.ifLoopback(url).isEmpty());
    assertThat(ServingPolicy.decide("a", List.of(cluster("a", "https://192.0.2.1:6443"))))
        .isInstanceOf(ServingPolicy.Withhold.class);
  }

  @Test
  void theOldestClusterWithQuorumGetsASharedEndpoint() {
    RackView.Cluster second = cluster("b", "https://localhost:6443");

    assertThat(ServingPolicy.decide("b", List.of(cluster("a", "https://127.0.0.1:6443"), second)))
        .isInstanceOf(ServingPolicy.Withhold.class);
    assertThat(
            ServingPolicy.decide("b", List.of(new RackView.Cluster("a", Optional.empty()), second)))
        .isInstanceOf(ServingPolicy.Serve.class);
  }

  @Test
  void aClusterWithoutQuorumKeepsItsDataAndAWipedOneDoesNot() {
    assertThat(ServingPolicy.decide("a", List.of(new RackView.Cluster("a", Optional.empty()))))
        .isEqualTo(new ServingPolicy.Withhold("etcd has no quorum, or no member can hold the VIP"));
    assertThat(ServingPolicy.decide("a", List.of())).isEqualTo(new ServingPolicy.Gone());
  }

  private static RackView.Cluster cluster(String id, String endpoint) {
    return new RackView.Cluster(
        id,
        Optional.of(
            ParsedConfig.parse(
                "{machine: {}, cluster: {controlPlane: {endpoint: '" + endpoint + "'}}}")));
  }
}
