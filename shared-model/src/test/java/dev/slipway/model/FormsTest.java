package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormsTest {

  @ParameterizedTest
  @CsvSource({"90s, 1m30s", "1h30m, 1h30m", "500ms, 500ms", "0s, 0s", "48h, 48h"})
  void readsAndWritesDurations(String given, String written) {
    assertThat(Durations.parse(given).map(Durations::format)).contains(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "5", "-1s", "1d", "5 m", "99999999999999999999s"})
  void refusesWhatIsNoDuration(String given) {
    assertThat(Durations.parse(given)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"8Gi, 8589934592", "1.5Ki, 1536", "500M, 500000000", "7, 7"})
  void readsSizes(String given, long bytes) {
    assertThat(Quantities.bytes(given)).contains(BigInteger.valueOf(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "zone=a|true",
        "zone==b|false",
        "zone!=b|true",
        "rack!=1|true",
        "zone|true",
        "!zone|false",
        "zone in (a, b),!rack|true",
        "zone notin (a)|false"
      })
  void selectsAsKubectlDoes(String selector, boolean matches) {
    assertThat(LabelSelector.parse(selector).matches(Map.of("zone", "a"))).isEqualTo(matches);
  }

  @Test
  void aStatusKeepsItsKindsDetailsBesideTheCommonFields() {
    Status status =
        new Status(3, "Ready", List.of(), null, List.of(), Json.object().put("readyWorkers", 2));

    assertThat(Json.text(status))
        .isEqualTo("{\"observedGeneration\":3,\"phase\":\"Ready\",\"readyWorkers\":2}");
    assertThat(Json.read(Json.text(status), Status.class)).isEqualTo(status);
  }
}
