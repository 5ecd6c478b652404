package dev.slipway.helm.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.fuzz.Fuzz;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionsFuzzTest {
  @Test
  void anyRangePicksOneOfTheVersionsOrNone() {
    Fuzz.of(">=1.2.0, <2", "^1.2 || ~2.0.x", "1.0.0 - 2.0.0-rc.1")
        .with("||", "x", "^")
        .check(
            300,
            range ->
                assertThat(Versions.newest(Stream.of("v1.2.3", "latest"), range).orElse("v1.2.3"))
                    .isEqualTo("v1.2.3"));
  }

  @Test
  void noTagKeepsAGoodOneFromBeingPicked() {
    Fuzz.of("v1.2.3", "1.0.0-rc.1+build.5", "1.0.0-1a2", "1.0.0-rc.999999999999999999")
        .check(
            500,
            tag ->
                assertThat(
                        Versions.newest(
                            Stream.of(tag, tag + "1", "1.0.0-1a", "1.0.0-rc.2"), ">=1.0.0-0"))
                    .isPresent());
  }
}
