package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BriefTest {
  @Test
  void cutsOnlyATextThatIsTooLong() {
    assertThat(Brief.text("abc", 3)).isEqualTo("abc");
    assertThat(Brief.text("abcd", 3)).isEqualTo("abc...");
  }

  @Test
  void countsTheNamesThatItLeavesOut() {
    assertThat(Brief.list(List.of("a", "b"), 2)).isEqualTo("a, b");
    assertThat(Brief.list(List.of("a", "b", "c"), 2)).isEqualTo("a, b and 1 more");
  }
}
