package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadLimitsTest {
  @ParameterizedTest
  @CsvSource({"CHART_BYTES, 64Mi", "CHART_BYTES, 0", "API_LIST_OBJECTS, -1", "CHART_TIME, 30"})
  void namesASettingThatCannotBeRead(Limit limit, String text) {
    assertThatThrownBy(() -> ReadLimits.of(Map.of(limit, text)))
        .hasMessageStartingWith(limit.setting() + " must be")
        .hasMessageEndingWith("but is " + text);
  }

  @Test
  void theManualHasEachLimit() throws IOException {
    assertThat(Files.readString(Path.of("../../docs/reference/settings.md")))
        .contains(Stream.of(Limit.values()).map(Limit::setting).toList());
  }

  @Test
  void whoHoldsTheMostGivesWayWhenManyReadsFillTheBudget() {
    ReadBudget budget =
        ReadLimits.of(Map.of(Limit.API_REPLY_BYTES, "100")).budget(Limit.API_REPLY_BYTES);
    List<String> stopped = new ArrayList<>();
    for (int size : List.of(40, 50, 45)) {
      budget.open("greedy", "reply " + size, why -> stopped.add(why.message())).hold(size);
    }

    budget.open("modest", "its one reply", why -> stopped.add(why.message())).hold(90);

    assertThat(stopped)
        .containsExactly(
            "reply 50 and others under way together passed twice the limit of 100 bytes (SLIPWAY_LIMITS_API_REPLY_BYTES)");
  }
}
