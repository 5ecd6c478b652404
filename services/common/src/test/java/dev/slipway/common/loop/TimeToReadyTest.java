package dev.slipway.common.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TimeToReadyTest {
  private final TimeToReady clock = new TimeToReady();

  @Test
  void aNewResourceIsTimedFromItsCreationThroughEveryReasonForWaiting() {
    assertThat(run(1, null, status(1, false, 5), 5)).isEmpty();
    assertThat(run(1, status(1, false, 5), status(1, false, 20), 20)).isEmpty();
    assertThat(run(1, status(1, false, 20), status(1, true, 60), 60)).contains(seconds(60));
    assertThat(run(1, status(1, true, 60), status(1, true, 60), 90)).isEmpty();
  }

  @Test
  void aChangeIsTimedFromTheRunThatFirstSawIt() {
    assertThat(run(2, status(1, true, 0), status(2, true, 0), 100)).contains(seconds(1));
  }

  @Test
  void aRecoveryIsTimedFromTheLossOfReady() {
    assertThat(run(1, status(1, true, 0), status(1, false, 100), 100)).isEmpty();
    assertThat(run(1, status(1, false, 120), status(1, true, 130), 130)).contains(seconds(30));
  }

  @Test
  void afterATakeoverItIsTimedFromTheLastReason() {
    assertThat(run(1, status(1, false, 120), status(1, true, 130), 130)).contains(seconds(10));
  }

  private Optional<Duration> run(long generation, Status before, Status after, int endsAt) {
    Metadata resource =
        new Metadata("a", "b", "c", generation, "1", at(0), null, Map.of(), Map.of(), List.of());
    return clock.afterRun(resource, before, after, at(endsAt - 1), at(endsAt));
  }

  private static Status status(long generation, boolean ready, int since) {
    Condition.Truth truth = ready ? Condition.Truth.TRUE : Condition.Truth.FALSE;
    Condition condition = new Condition(Condition.READY, truth, "Any", "", null, at(since));
    return new Status(generation, "Any", List.of(condition), null, List.of(), Json.object());
  }

  private static Instant at(int second) {
    return Instant.ofEpochSecond(second);
  }

  private static Duration seconds(int count) {
    return Duration.ofSeconds(count);
  }
}
