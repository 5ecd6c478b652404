package dev.slipway.model.kinds.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected texts are those of `flux envsubst --strict`, version 2.8.8. */
class VariablesTest {
  private final Variables variables =
      new Variables(
          Map.of("A", "Hello.World.tar", "E", "", "PORT", "80\n"),
          Map.of("A", "hidden", "DOMAIN", "my.example.com"));

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
      $A $$ $${A} $$${A} => $A $ ${A} $Hello.World.tar
      ${#A} => 15
      ${A^^}${A,}${A,,} => HELLO.WORLD.TARhello.World.tarhello.world.tar
      ${A:6}|${A:6:3}|${A: -3}|${A:99} => World.tar|Wor|Hello.World.tar|
      ${A#*.}|${A##*.}|${A%.*}|${A%%.*} => World.tar|tar|Hello.World|Hello
      ${A/./-}|${A//./-}|${A//./} => Hello-World.tar|Hello-World-tar|HelloWorldtar
      ${A/#Hello/x}|${A/%tar/gz}|${A/./\\/} => x.World.tar|Hello.World.gz|Hello/World.tar
      ${E:=d}|${U:-d e}|${U=${A}x}|${U:=}|${A:+x} => d|d e|Hello.World.tarx||Hello.World.tar
      ${A#[G-I]?l} => lo.World.tar
      ${U:=a$$b} => a$$b
      """)
  void expandsAsFluxDoes(String template, String expected) {
    assertThat(variables.expand(template)).isEqualTo(expected);
    assertThat(variables.revealed()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "${U}, the variable U has no value",
    "${U-x}, ${U… is no variable",
    "${A, ${A… is no variable",
    "${}, ${… is no variable"
  })
  void namesWhatItCannotExpand(String template, String message) {
    assertThatThrownBy(() -> variables.expand(template)).hasMessageContaining(message);
  }

  @Test
  void knowsEachTextThatComesFromASecret() {
    assertThat(variables.expand("${DOMAIN/./-} ${U:=${DOMAIN^^}} ${A}"))
        .isEqualTo("my-example.com MY.EXAMPLE.COM Hello.World.tar");
    assertThat(variables.revealed()).containsExactlyInAnyOrder("my-example.com", "MY.EXAMPLE.COM");
  }

  @Test
  void aValueCanBecomeANumber() {
    assertThat(variables.expand(Json.object().put("port", "${PORT}").put("url", "a:${PORT}")))
        .hasToString("{\"port\":80,\"url\":\"a:80\"}");
  }

  @Test
  void refusesToGrowOrNestWithoutEnd() {
    Variables large = new Variables(Map.of("A", "a".repeat(1 << 20)), Map.of());
    for (String template :
        List.of("${A}".repeat(20), "${A//a/${A}}", "${A#" + "*a".repeat(50) + "}")) {
      assertThatThrownBy(() -> large.expand(template)).hasMessageContaining("add more than");
    }
    assertThatThrownBy(() -> large.expand("${U:=".repeat(100_000)))
        .hasMessageContaining("is no variable");
  }
}
