package dev.slipway.chaos.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeckTest {
  @Test
  void aSeedAlwaysDealsTheSameFaultsAndAnotherSeedOthers() {
    assertThat(dealt(7)).isEqualTo(dealt(7));
    assertThat(kinds(dealt(7))).isNotEqualTo(kinds(dealt(8)));
  }

  @Test
  void twentyFaultsHaveEveryKind() {
    assertThat(kinds(dealt(3))).contains(Fault.Kind.values());
  }

  private static List<Fault> dealt(long seed) {
    return Stream.generate(new Deck(seed)::deal).limit(20).toList();
  }

  private static List<Fault.Kind> kinds(List<Fault> faults) {
    return faults.stream().map(Fault::kind).toList();
  }
}
