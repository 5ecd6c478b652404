package dev.slipway.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.rack.RackView;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServingTest {
  @Test
  void servesOnlyEndpointsWhoseTextIsLoopback() {
    assertThat(Endpoint.ifLoopback("https://127.4.5.6:6443"))
        .contains(new Endpoint("127.4.5.6", 6443));
    assertThat(Endpoint.ifLoopback("https://[::1]")).contains(new Endpoint("::1", 443));
    assertThat(
            Stream.of(
                "https://192.0.2.1:6443",
                "https://0.0.0.0:6443",
                "https://127.0.0.1.example.com",
                "no url"))
        .allMatch(url -> Endpoint.ifLoopback(url).isEmpty());
    assertThat(Serving.decide("a", List.of(cluster("a", "https://192.0.2.1:6443"))))
        .isInstanceOf(Serving.Withhold.class);
  }

  @Test
  void theOldestClusterWithQuorumGetsASharedEndpoint() {
    RackView.Cluster second = cluster("b", "https://localhost:6443");

    assertThat(Serving.decide("b", List.of(cluster("a", "https://127.0.0.1:6443"), second)))
        .isInstanceOf(Serving.Withhold.class);
    assertThat(Serving.decide("b", List.of(new RackView.Cluster("a", Optional.empty()), second)))
        .isInstanceOf(Serving.Serve.class);
  }

  @Test
  void aClusterWithoutQuorumKeepsItsDataAndAWipedOneDoesNot() {
    assertThat(Serving.decide("a", List.of(new RackView.Cluster("a", Optional.empty()))))
        .isEqualTo(new Serving.Withhold("etcd has no quorum"));
    assertThat(Serving.decide("a", List.of())).isEqualTo(new Serving.Gone());
  }

  private static RackView.Cluster cluster(String id, String endpoint) {
    return new RackView.Cluster(
        id,
        Optional.of(
            MachineConfig.parse(
                "{machine: {}, cluster: {controlPlane: {endpoint: '" + endpoint + "'}}}")));
  }
}
