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

class TrackTest {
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
    Track track = track(routed, size, 0, 0);
    Wanted step = new Wanted(1, weight, false);

    assertThat(track.canaryReplicas(step, null)).isEqualTo(canary);
    assertThat(track.stableReplicas(step).orElse(size)).isEqualTo(stable);
  }

  @Test
  void aStepIsReachedOnlyAfterItsTrafficIsCarriedAndTheLastStandsUntilThen() {
    Course carrying = toward(Course.START, FIRST, track(false, 2, 1, 1), NOW);
    assertThat(carrying.reached()).isNull();
    Course first = toward(carrying, FIRST, track(false, 2, 1, 1), NOW);
    assertThat(first.reached()).isEqualTo(new CanaryState.Reached(1, 33.3, true));

    Course growing = toward(first, SECOND, track(false, 2, 2, 1), NOW);

    assertThat(growing.reached()).isEqualTo(first.reached());
    assertThat(growing.carried()).isEqualTo(FIRST);
    assertThat(growing.waitingFor()).isEqualTo("Deployment web-canary: starting");
  }

  @Test
  void aWeightCountsOnlyOnceTheRouteCarriesIt() {
    Track small = track(true, 2, 1, 1);
    Course first = toward(toward(Course.START, FIRST, small, NOW), FIRST, small, NOW);
    Course asked = first.toward(SECOND, List.of(small), "refused", TIMEOUT, NOW);

    Course refused = asked.toward(SECOND, List.of(small), "refused", TIMEOUT, NOW);

    assertThat(refused.carried()).isEqualTo(SECOND);
    assertThat(refused.reached().weight()).isEqualTo(10);
    assertThat(toward(refused, SECOND, small, NOW).reached())
        .isEqualTo(new CanaryState.Reached(2, 50, true));
  }

  @Test
  void aCanaryThatGotReadyWhileNobodyLookedIsNotLate() {
    Course waiting = toward(Course.START, FIRST, track(false, 2, 1, 0), NOW);
    Instant later = NOW.plus(TIMEOUT).plusSeconds(1);

    assertThat(toward(waiting, FIRST, track(false, 2, 1, 1), later).ended()).isNull();
    assertThat(toward(waiting, FIRST, track(false, 2, 1, 0), later).ended().cause())
        .isEqualTo(RolloutSpec.Cause.FAILED);
  }

  @Test
  void aCanaryPastItsOwnProgressDeadlineFailsAtOnce() {
    Track fine = track(false, 2, 1, 0);
    Track stuck =
        new Track(
            fine.workload(),
            false,
            fine.stable(),
            new Track.Pods(
                "web-canary", 1, 0, new Health(Health.State.DEGRADED, "past its deadline")));

    assertThat(toward(Course.START, FIRST, stuck, NOW).ended().message())
        .endsWith("past its deadline");
  }

  @ParameterizedTest
  @CsvSource({"3", "32", "33", "46", "47", "57", "58", "120"})
  void eachTracksPatternMatchesItsOwnPodsAlone(int nameLength) {
    String stable = "w".repeat(nameLength);
    ObjectId id = new ObjectId("apps", "Deployment", "shop", stable);
    String canary = Names.of("shop", "uid", 2).twin(id).name();
    String earlier = Names.of("shop", "uid", 1).twin(id).name();

    assertThat(podOf(stable)).matches(Names.podsOf(stable)).doesNotMatch(Names.podsOf(canary));
    assertThat(podOf(canary)).matches(Names.podsOf(canary)).doesNotMatch(Names.podsOf(stable));
    assertThat(podOf(earlier)).doesNotMatch(Names.podsOf(canary));
    assertThat(podOf("www-api")).doesNotMatch(Names.podsOf(stable));
  }

  private static String podOf(String deployment) {
    String prefix = deployment + "-7d9f8c6b54-";
    return prefix.substring(0, Math.min(prefix.length(), 58)) + "x2k4q";
  }

  private static Course toward(Course from, Wanted step, Track track, Instant now) {
    return from.toward(step, List.of(track), null, TIMEOUT, now);
  }

  private static Track track(boolean routed, int size, int canaryWanted, int canaryAvailable) {
    Health health =
        canaryAvailable == canaryWanted
            ? HEALTHY
            : new Health(Health.State.PROGRESSING, "starting");
    return new Track(
        new Workload(WEB, size, routed, !routed, List.of()),
        false,
        new Track.Pods("web", size, size, HEALTHY),
        new Track.Pods("web-canary", canaryWanted, canaryAvailable, health));
  }
}
