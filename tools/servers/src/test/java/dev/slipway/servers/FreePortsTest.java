package dev.slipway.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FreePortsTest {
  @Test
  void portsDifferAndLieOutsideTheKernelsRange() {
    FreePorts.Range ephemeral = FreePorts.ephemeralRange();
    assumeFalse(ephemeral.contains(11_000) && ephemeral.contains(64_000));

    assertThat(Stream.generate(FreePorts::next).limit(200))
        .doesNotHaveDuplicates()
        .noneMatch(ephemeral::contains);
  }
}
