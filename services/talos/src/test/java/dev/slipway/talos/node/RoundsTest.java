package dev.slipway.talos.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoundsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void checksAreSpreadOutOnlyWhileThereAreTooManyForTheCores() {
    Rounds rounds = new Rounds(2);

    IntStream.range(0, 500)
        .forEach(number -> assertThat(rounds.until(machine(number), MINUTE)).isEqualTo(MINUTE));
    IntStream.range(500, 2000).forEach(number -> rounds.until(machine(number), MINUTE));
    assertThat(rounds.until(machine(0), MINUTE)).hasMinutes(4);

    IntStream.range(1, 2000).forEach(number -> rounds.forget(machine(number)));
    assertThat(rounds.until(machine(0), MINUTE)).isEqualTo(MINUTE);
  }

  private static ResourceKey machine(int number) {
    return Kinds.MACHINE.key("default", "m" + number);
  }
}
