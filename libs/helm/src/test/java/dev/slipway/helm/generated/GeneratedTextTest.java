package dev.slipway.helm.generated;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedTextTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        // One rendering | another | the live text | what is kept
        "aaaaaaaa | bbbbbbbb | my own p@ss | my own p@ss",
        "a{b:c d! | x{y;z w? | l(i:v e. | l(i:v e.",
        "pg://u:aaaaaaaa@new/db | pg://u:bbbbbbbb@new/db | pg://u:p!s!s@new/db | pg://u:p!s!s@new/db",
        "key: aaaaaaaa | key: bbbbbbbb | key: LIVELIVE, debug: true | key: LIVELIVE",
        "pg://u:aaaaaaaa@new/db | pg://u:bbbbbbbb@new/db | pg://u:LIVELIVE@old/db | pg://u:LIVELIVE@new/db",
        "https://h/bob/aaaaaaaa | https://h/bob/bbbbbbbb | https://h/alice/LIVELIVE | https://h/bob/LIVELIVE",
        "web:2-aaaa | web:2-bbbb | web:1-live | web:2-live",
        "aaaa-v2 | bbbb-v2 | live-v1 | live-v2",
        "a-b-aaaa-v2 | a-b-bbbb-v2 | c-live-v2 | a-b-live-v2",
        "new: aaaaaaaa, b: cccccccc, a: eeeeeeee | new: bbbbbbbb, b: dddddddd, a: ffffffff | a: LIVE0001, b: LIVE0002 | new: aaaaaaaa, b: LIVE0002, a: LIVE0001",
        "port=2;key=aaaaaaaa | port=2;key=bbbbbbbb | port=1;tls=on;key=live | port=2;key=live",
        "one: aaaaaaaa, two: cccccccc | one: bbbbbbbb, two: dddddddd | two: live | one: aaaaaaaa, two: live",
        "port: 1, secret: aaaaaaaa | port: 1, secret: bbbbbbbb | port: 1, debug: true | port: 1, secret: aaaaaaaa"
      })
  void keepsTheLiveValueAndTakesTheNewTextAroundIt(
      String sample, String other, String live, String kept) {
    GeneratedText text = GeneratedText.of(sample, List.of(other));
    Map<Integer, String> values = text.valuesIn(live);

    assertThat(text.filled(slot -> values.getOrDefault(slot, text.value(slot)))).isEqualTo(kept);
  }

  @Test
  void anyRandomValueIsKeptAndIsBlankedAlikeInEveryDraw() {
    Random random = new Random(15);
    for (String alphabet :
        List.of("abcdefXYZ0189", "abcXYZ019+/", "abcXYZ019-_", "abcXYZ019!#$%&()*,.:;<=>?@[]{}~")) {
      Supplier<String> value =
          () ->
              random
                  .ints(24, 0, alphabet.length())
                  .mapToObj(at -> alphabet.substring(at, at + 1))
                  .collect(joining());
      for (String form : List.of("%s", "user: shop\npassword: \"%s\"\nport: 1\n")) {
        for (int i = 0; i < 500; i++) {
          GeneratedText text =
              GeneratedText.of(
                  form.formatted(value.get()),
                  Stream.generate(value).limit(4).map(form::formatted).toList());
          String live = form.formatted(value.get());
          Map<Integer, String> values = text.valuesIn(live);

          assertThat(text.filled(slot -> "*")).isEqualTo(form.formatted("*"));
          assertThat(text.filled(values::get)).isEqualTo(live);
        }
      }
    }
  }
}
