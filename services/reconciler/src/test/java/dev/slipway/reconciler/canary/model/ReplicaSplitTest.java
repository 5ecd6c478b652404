package dev.slipway.reconciler.canary.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.Health;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaSplitTest {
  private static final ObjectId WEB = new ObjectId("apps", "Deployment", "shop", "web");
  private static final Health HEALTHY = new Health(Health.State.HEALTHY, "healthy");
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
  private static final Wanted FIRST = new Wanted(1, 10, false);
  private static final Wanted SECOND = new Wanted(2, 50, false);

  @ParameterizedTest
  @CsvSource({
    "false, 2, 10, 1, 2",
    "false, 9, 10, 1, 9",
    "false, 30, 25, 10, 30",
    "false, 4, 0, 0, 4",
    "false, 4, 50, 4, 4",
    "false, 9, 75, 9, 3",
    "false, 1, 99, 1, 1",
    "false, 4, 100, 4, 0",
    "true, 2, 1, 1, 2",
    "true, 10, 25, 3, 10",
    "true, 10, 100, 10, 10",
    "true, 10, 0, 0, 10"
  })
  void countsThePodsForAWeight(boolean routed, int size, int weight, int canary, int stable) {
    ReplicaSplit track = track(routed, size, 0, 0);
    Wanted step = new Wanted(1, weight, false);

    assertThat(track.canaryReplicas(step, null)).isEqualTo(canary);
    assertThat(track.stableReplicas(step).orElse(size)).isEqualTo(stable);
  }

  @Test
  void aStepIsReachedOnlyAfterItsTrafficIsCarriedAndTheLastStandsUntilThen() {
    AttemptProgress carrying = advance(AttemptProgress.START, FIRST, track(false, 2, 1, 1), NOW);
    assertThat(carrying.reached()).isNull();
    AttemptProgress first = advance(carrying, FIRST, track(false, 2, 1, 1), NOW);
    assertThat(first.reached()).isEqualTo(new CanaryState.Reached(1, 33.3, true));

    AttemptProgress growing = advance(first, SECOND, track(false, 2, 2, 1), NOW);

    assertThat(growing.reached()).isEqualTo(first.reached());
    assertThat(growing.carried()).isEqualTo(FIRST);
    assertThat(growing.waitingFor()).isEqualTo("Deployment web-canary: starting");
  }

  @Test
  void aWeightCountsOnlyOnceTheRouteCarriesIt() {
    ReplicaSplit small = track(true, 2, 1, 1);
    AttemptProgress first =
        advance(advance(AttemptProgress.START, FIRST, small, NOW), FIRST, small, NOW);
    AttemptProgress asked = first.advance(SECOND, List.of(small), "refused", TIMEOUT, NOW);

    AttemptProgress refused = asked.advance(SECOND, List.of(small), "refused", TIMEOUT, NOW);

    assertThat(refused.carried()).isEqualTo(SECOND);
    assertThat(refused.reached().weight()).isEqualTo(10);
    assertThat(advance(refused, SECOND, small, NOW).reached())
        .isEqualTo(new CanaryState.Reached(2, 50, true));
  }

  @Test
  void aCanaryThatGotReadyWhileNobodyLookedIsNotLate() {
    AttemptProgress waiting = advance(AttemptProgress.START, FIRST, track(false, 2, 1, 0), NOW);
    Instant later = NOW.plus(TIMEOUT).plusSeconds(1);

    assertThat(advance(waiting, FIRST, track(false, 2, 1, 1), later).ended()).isNull();
    assertThat(advance(waiting, FIRST, track(false, 2, 1, 0), later).ended().cause())
        .isEqualTo(RolloutSpec.Cause.FAILED);
  }

  @Test
  void aCanaryPastItsOwnProgressDeadlineFailsAtOnce() {
    ReplicaSplit fine = track(false, 2, 1, 0);
    ReplicaSplit stuck =
        new ReplicaSplit(
            fine.workload(),
            false,
            fine.stable(),
            new ReplicaSplit.Pods(
                "web-canary", 1, 0, new Health(Health.State.DEGRADED, "past its deadline")));

    assertThat(advance(AttemptProgress.START, FIRST, stuck, NOW).ended().message())
        .endsWith("past its deadline");
  }

  @ParameterizedTest
  @CsvSource({"3", "32", "33", "46", "47", "57", "58", "120"})
  void eachTracksPatternMatchesItsOwnPodsAlone(int nameLength) {
    String stable = "w".repeat(nameLength);
    ObjectId id = new ObjectId("apps", "Deployment", "shop", stable);
    String canary = CanaryNames.of("shop", "uid", 2).copyOf(id).name();
    String earlier = CanaryNames.of("shop", "uid", 1).copyOf(id).name();

    assertThat(podOf(stable))
        .matches(CanaryNames.podsOf(stable))
        .doesNotMatch(CanaryNames.podsOf(canary));
    assertThat(podOf(canary))
        .matches(CanaryNames.podsOf(canary))
        .doesNotMatch(CanaryNames.podsOf(stable));
    assertThat(podOf(earlier)).doesNotMatch(CanaryNames.podsOf(canary));
    assertThat(podOf("www-api")).doesNotMatch(CanaryNames.podsOf(stable));
  }

  private static String podOf(String deployment) {
    String prefix = deployment + "-7d9f8c6b54-";
    return prefix.substring(0, Math.min(prefix.length(), 58)) + "x2k4q";
  }

  private static AttemptProgress advance(
      AttemptProgress from, Wanted step, ReplicaSplit track, Instant now) {
    return from.advance(step, List.of(track), null, TIMEOUT, now);
  }

  private static ReplicaSplit track(
      boolean routed, int size, int canaryWanted, int canaryAvailable) {
    Health health =
        canaryAvailable == canaryWanted
            ? HEALTHY
            : new Health(Health.State.PROGRESSING, "starting");
    return new ReplicaSplit(
        new StableDeployment(WEB, size, routed, !routed, List.of()),
        false,
        new ReplicaSplit.Pods("web", size, size, HEALTHY),
        new ReplicaSplit.Pods("web-canary", canaryWanted, canaryAvailable, health));
  }
}
