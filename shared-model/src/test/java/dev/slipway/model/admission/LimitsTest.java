package dev.slipway.model.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.InputLimits;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
  private static final int MIB = 1024 * 1024;
  private static final String START =
      "{\"apiVersion\":\"slipway.dev/v1alpha1\",\"metadata\":{\"name\":\"a\"},";

  /** Requests that are within the limit of bytes, and costly in time or memory. */
  static final class Costly {
    public static void main(String[] unused) {
      print("[" + "[[[[[[[[]]]]]]]],".repeat(31 * MIB / 17) + "0]");
      print("a: " + "x".repeat(31 * MIB));
    }

    private static void print(String text) {
      try {
        System.out.println(ValidationTest.validate(text).violations().get(0).message());
      } catch (UnreadableText e) {
        System.out.println(e.getMessage());
      }
    }
  }

  @Test
  void costlyRequestsAreRefusedByNameInASmallHeap(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path printed = folder.resolve("printed");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-Xmx384m",
                "-Xms384m",
                "-XX:+UseSerialGC",
                "-XX:MaxTenuringThreshold=0",
                "-Xmn16m",
                "-cp",
                System.getProperty("java.class.path"),
                Costly.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }

    assertThat(printed)
        .content()
        .contains(
            """
        more than the limit of 2000000 keys and values
        larger than the limit of 900 KiB for one resource
        """);
  }

  @Test
  void valuesCountAlikeInYamlInJsonAndBehindAliases() {
    InputLimits nine = new InputLimits(MIB, MIB, 10, 10, 9);
    for (String fits :
        List.of(
            "{\"a\": [1, 2], \"b\": [1, 2]}",
            "a: &x [1, 2]\nb: *x",
            "a: 1\n---\nb: 2\n---\nc: 3")) {
      assertThat(
              Documents.read(fits.getBytes(UTF_8), nine).stream()
                  .mapToLong(each -> Documents.valuesIn(each.content()))
                  .sum())
          .isEqualTo(9);
      assertThatThrownBy(() -> Documents.read(fits.replace("1", "[1]").getBytes(UTF_8), nine))
          .hasMessage("more than the limit of 9 keys and values");
    }
    List<Integer> lines = new ArrayList<>();
    Documents.forEach(
        "---\na: 1\n".repeat(4).getBytes(UTF_8), nine, each -> lines.add(each.lineOf("/a")));
    assertThat(lines).containsExactly(2, 4, 6, 8);
  }

  @Test
  void aListAroundTheResourcesMakesThemNoDeeper() {
    String deepest = "{\"a\":".repeat(100) + "1" + "}".repeat(100);

    for (String form : List.of("%s", "[%s]", "- %s")) {
      assertThat(Documents.read(form.replace("%s", deepest))).hasSize(1);
      assertThatThrownBy(() -> Documents.read(form.replace("%s", deepest.replace("1", "[]"))))
          .hasMessage("nested deeper than the limit of 100");
    }
  }

  @Test
  void aKeyThatCouldNotBeReadBackIsRefused() {
    String key = "k".repeat(50_001);

    for (String text : List.of("? " + key + "\n: 1", "{\"" + key + "\": 1}")) {
      assertThatThrownBy(() -> Documents.read(text))
          .hasMessage("a key is longer than the limit of 10000 characters");
    }
  }

  @Test
  void faultsAreListedOnlySoFar() {
    String faulty =
        START + "\"kind\":\"AddonSet\",\"spec\":{\"releases\":[" + "0,".repeat(1500) + "0]}}";

    assertThat(ValidationTest.validate(faulty.repeat(22)).violations())
        .hasSize(20 * 1001 + 1)
        .extracting(Violation::message)
        .endsWith(
            "more than the limit of 1000 faults; the rest are not listed",
            "more than the limit of 20000 faults; the later documents are not checked");
  }

  @Test
  void aReleasesValuesCannotGrowWithoutBound() {
    String set =
        IntStream.range(0, 101)
            .mapToObj(i -> "'a" + i + "[999]': 1")
            .collect(Collectors.joining(","));
    String release =
        "{name: a, chart: a, repository: 'https://example.com', valuesYaml: '%s', set: {%s}}"
            .formatted("[".repeat(200), set);

    assertThat(
            ValidationTest.validate(
                    START + "kind: AddonSet, spec: {clusterRef: a, releases: [" + release + "]}}")
                .violations())
        .extracting(Violation::message)
        .contains(
            "is too much: nested deeper than the limit of 100",
            "has indexes that add up to more than the limit of 100000; put long lists under values");
  }
}
