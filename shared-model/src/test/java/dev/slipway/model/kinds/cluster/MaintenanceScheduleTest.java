package dev.slipway.model.kinds.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceScheduleTest {
  private static final MaintenanceSchedule BERLIN =
      new MaintenanceSchedule(
          "Europe/Berlin",
          List.of(new MaintenanceSchedule.Window("0 1 * * 2-4", Duration.ofHours(4))),
          List.of(
              new MaintenanceSchedule.Freeze("2027-12-20", "2028-01-04"),
              new MaintenanceSchedule.Freeze("2028-01-11T02:00", "2028-01-11T03:00")));

  @ParameterizedTest
  @CsvSource({
    "before a window,            2027-01-04T23:59:59Z, 2027-01-05T00:00:00Z",
    "at its start,               2027-01-05T00:00:00Z, 2027-01-05T00:00:00Z",
    "in its last second,         2027-01-05T03:59:59Z, 2027-01-05T03:59:59Z",
    "at its end,                 2027-01-05T04:00:00Z, 2027-01-06T00:00:00Z",
    "in summer time,             2027-07-02T12:00:00Z, 2027-07-05T23:00:00Z",
    "before a freeze,            2027-12-17T12:00:00Z, 2028-01-05T00:00:00Z",
    "on the freeze's last day,   2028-01-04T01:00:00Z, 2028-01-05T00:00:00Z",
    "in a freeze within a window, 2028-01-11T01:30:00Z, 2028-01-11T02:00:00Z"
  })
  void itOpensAtTheFirstTimeThatIsInAWindowAndInNoFreeze(String when, Instant now, Instant opens) {
    assertThat(BERLIN.closure(now).map(MaintenanceSchedule.Closure::until).orElse(now))
        .as(when)
        .isEqualTo(opens);
  }
}
