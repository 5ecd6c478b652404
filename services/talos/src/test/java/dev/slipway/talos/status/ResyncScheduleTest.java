package dev.slipway.talos.status;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResyncScheduleTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void checksAreSpreadOutOnlyWhileThereAreTooManyForTheCores() {
    ResyncSchedule resyncs =
        new ResyncSchedule(2, Clock.fixed(Instant.parse("2026-01-01T00:00:00Z"), ZoneOffset.UTC));

    IntStream.range(0, 500)
        .forEach(number -> assertThat(resyncs.until(machine(number), MINUTE)).isEqualTo(MINUTE));
    IntStream.range(500, 2000).forEach(number -> resyncs.until(machine(number), MINUTE));
    Map<Long, Long> checksByMinute =
        IntStream.range(0, 2000)
            .mapToObj(number -> resyncs.until(machine(number), MINUTE).minusMillis(1))
            .collect(groupingBy(Duration::toMinutes, counting()));
    assertThat(checksByMinute).containsOnlyKeys(0L, 1L, 2L, 3L);
    assertThat(checksByMinute.values()).allMatch(checks -> checks > 400 && checks < 600);

    IntStream.range(1, 2000).forEach(number -> resyncs.forget(machine(number)));
    assertThat(resyncs.until(machine(0), MINUTE)).isEqualTo(MINUTE);
  }

  private static ResourceKey machine(int number) {
    return Kinds.MACHINE.key("default", "m" + number);
  }
}
