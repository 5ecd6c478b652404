package dev.slipway.simulator.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestsTest {
  private static final Instant START = Instant.EPOCH.plusSeconds(100);
  private static final Instant LATER = START.plusSeconds(10);

  @Test
  void aRuleChangesOnlyWhatIsServedAfterIt() {
    var halfFail =
        new Requests.Change(
            START.plusSeconds(6), new TrafficRule(null, "shop", "web", null, null, 0.5, null));

    Requests requests = Requests.of(pod("web:1"), List.of(halfFail), LATER);

    assertThat(requests.failed()).isEqualTo(100);
    assertThat(requests.succeeded()).isEqualTo(400);
  }

  @Test
  void anEarlierRuleCoversANewPodOfItsImageAlone() {
    var quiet =
        List.of(
            new Requests.Change(
                Instant.EPOCH, new TrafficRule(null, "shop", "web", "web:2", 0.0, null, null)));

    assertThat(Requests.of(pod("web:2"), quiet, LATER).succeeded()).isZero();
    assertThat(Requests.of(pod("web:1"), quiet, LATER).succeeded()).isEqualTo(500);
  }

  @Test
  void tagsMakeAPodFailOrSlow() {
    int halfASecond = Requests.BUCKETS.indexOf(0.5);

    assertThat(Requests.of(pod("web:2-errors"), List.of(), LATER).failed()).isEqualTo(100);
    assertThat(Requests.of(pod("web:2-slow"), List.of(), LATER).within().get(halfASecond)).isZero();
    assertThat(Requests.of(pod("web:2"), List.of(), LATER).within().get(halfASecond))
        .isEqualTo(500);
  }

  private static ServingPod pod(String image) {
    return new ServingPod("edge", "shop", "web-1", "worker-1", "web", image, START);
  }
}
