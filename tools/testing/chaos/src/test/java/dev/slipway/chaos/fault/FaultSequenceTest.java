package dev.slipway.chaos.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultSequenceTest {
  @Test
  void aSeedAlwaysGivesTheSameFaultsAndAnotherSeedOthers() {
    assertThat(faults(7)).isEqualTo(faults(7));
    assertThat(kinds(faults(7))).isNotEqualTo(kinds(faults(8)));
  }

  @Test
  void twentyFaultsHaveEveryKind() {
    assertThat(kinds(faults(3))).contains(ChaosFault.Kind.values());
  }

  private static List<ChaosFault> faults(long seed) {
    return Stream.generate(new FaultSequence(seed)::next).limit(20).toList();
  }

  private static List<ChaosFault.Kind> kinds(List<ChaosFault> faults) {
    return faults.stream().map(ChaosFault::kind).toList();
  }
}
