package dev.slipway.helm.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RedactionTest {
  @Test
  void keepsTheErrorAndDropsTheWarningsBeforeIt() {
    assertThat(errorIn("level=WARN msg=x\nError: UPGRADE FAILED: one\n\ttwo\n"))
        .isEqualTo("one two");
    assertThat(
            errorIn("Warning: kind Secret\nError: Secret \"a\" is invalid: pw: field is immutable"))
        .startsWith("Secret \"a\" is invalid (a field is immutable); the rest is withheld");
  }

  @Test
  void hidesASecretInEachFormThatAChartMayGiveIt() {
    assertThat(errorIn("Error: HUNTER22 aHVudGVyMjI= dXNlcjpodW50ZXIyMg== x", "hunter22"))
        .isEqualTo("*** *** *** x");
    assertThat(errorIn("Error: \"line one\\nline two\", line two", "line one\nline two"))
        .isEqualTo("\"***\", ***");
    assertThat(errorIn("Error: abcdefghij", "abcdefg", "defghij")).isEqualTo("***");
  }

  @Test
  void hidesAShortSecretOnlyWhereItIsAWord() {
    assertThat(errorIn("Error: pin is missing: in", "in")).isEqualTo("pin is missing: ***");
  }

  @Test
  void boundsTheTextAndKeepsItsCause() {
    assertThat(errorIn("Error: place " + "word ".repeat(5000) + "cause"))
        .hasSizeLessThan(900)
        .startsWith("place")
        .endsWith("cause");
  }

  private static String errorIn(String output, String... secrets) {
    return new Redaction(List.of(secrets)).errorIn(output);
  }
}
