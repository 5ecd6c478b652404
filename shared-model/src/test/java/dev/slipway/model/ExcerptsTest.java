package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ExcerptsTest {
  @Test
  void cutsOnlyATextThatIsTooLong() {
    assertThat(Excerpts.text("abc", 3)).isEqualTo("abc");
    assertThat(Excerpts.text("abcd", 3)).isEqualTo("abc...");
  }

  @Test
  void countsTheNamesThatItLeavesOut() {
    assertThat(Excerpts.list(List.of("a", "b"), 2)).isEqualTo("a, b");
    assertThat(Excerpts.list(List.of("a", "b", "c"), 2)).isEqualTo("a, b and 1 more");
  }
}
