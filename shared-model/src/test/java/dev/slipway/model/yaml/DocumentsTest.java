package dev.slipway.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentsTest {
  @Test
  void aSlipOfCopyingOrTypingIsNamed() {
    Map.of(
            "```yaml\na: b\n```\n",
            "Markdown",
            "a:\u00a0b\nc: d\n",
            "line 1 has a no-break space",
            "// Exported\n[\n  {\n    \"a\": 1}]",
            "line 1 is a // comment",
            "a:\n\tb: c\n",
            "line 2 is indented with a tab",
            "// Made by hand\n{\n  \"a\": 1\n}\n",
            "line 1 is a // comment",
            "a: b\n<<<<<<< HEAD\nc: d\n=======\nc: e\n>>>>>>> next\n",
            "merge conflict")
        .forEach(
            (text, cause) ->
                assertThatThrownBy(() -> Documents.read(text)).hasMessageContaining(cause));
  }

  @Test
  void anEmojiIsReadWhereverItStands() {
    for (int before = 1015; before < 1030; before++) {
      String value = "x".repeat(before) + "\uD83D\uDE00";
      assertThat(Documents.read("a: " + value).get(0).content().path("a").asText())
          .isEqualTo(value);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          on | true
          No | false
          y | true
          "on" | "on"
          ~ | null
          0644 | 420
          0o17 | 15
          0x1F | 31
          089 | 89
          1_000 | 1000
          1.0 | 1
          1.5 | 1.5
          1e3 | 1000
          1.2.3 | "1.2.3"
          1:30 | "1:30"
          2026-01-02 | "2026-01-02"
          = | "="
          !!str 12 | "12"
          9223372036854775807 | 9223372036854775807
          """)
  void scalarsMeanWhatTheyMeanToKubectl(String yaml, String json) {
    assertThat(only("key: " + yaml).get("key"))
        .isEqualTo(Json.read("[" + json + "]", JsonNode.class).get(0));
  }

  @Test
  void anAliasIsItsAnchorsValue() {
    assertThat(only("name: &n web\nvalue: *n").get("value").asText()).isEqualTo("web");
  }

  @Test
  void aChangeBehindAnAliasLeavesItsAnchorAlone() {
    JsonNode read = only("a: &x {b: {c: 1}}\nd: *x\ne: {<<: *x}");
    read.withObject("/d/b").put("c", 2);
    read.withObject("/e/b").put("c", 3);

    assertThat(read.findValuesAsText("c")).containsExactly("1", "2", "3");
  }

  @Test
  void aKeyAfterAMergeWins() {
    assertThat(only("base: &b {a: 1, b: 1}\nours: {<<: *b, b: 2}").get("ours"))
        .hasToString("{\"a\":1,\"b\":2}");
  }

  @Test
  void readsEveryDocumentPastMarksCrlfAndEmptyOnes() {
    List<Document> documents =
        Documents.read("\uFEFFa: 1\r\n---\r\n---\r\n# only a comment\r\n---\r\n\uFEFFb: 2\r\n");

    assertThat(documents)
        .extracting(document -> document.content().toString())
        .containsExactly("{\"a\":1}", "{\"b\":2}");
    assertThat(documents.get(1).lineOf("/b")).isEqualTo(6);
  }

  @Test
  void readsUtf16AndJsonWithTabs() {
    byte[] text = "\uFEFF{\n\t\"a\": \"é\\/\"\n}\n{\"b\": 2}".getBytes(StandardCharsets.UTF_16LE);

    assertThat(Documents.read(text, InputLimits.DEFAULT))
        .extracting(document -> document.content().toString())
        .containsExactly("{\"a\":\"é/\"}", "{\"b\":2}");
  }

  @Test
  void aMissingFieldHasTheLineOfWhatIsAroundIt() {
    Document document = Documents.read("a: 1\nspec:\n  list:\n    - x\n    - {k: v}\n").get(0);

    assertThat(document.lineOf("/spec/list/1/k")).isEqualTo(5);
    assertThat(document.lineOf("/spec/missing")).isEqualTo(2);
  }

  @Test
  void aKeyHasItsLineAmongManyAndAfterAMerge() {
    String many = IntStream.range(0, 40).mapToObj(i -> "k" + i + ": 1\n").collect(joining());
    Document document = Documents.read(many + "<<: {a: 1, b: 1}\nb: 2\n").get(0);

    assertThat(List.of("/k39", "/a", "/b")).map(document::lineOf).containsExactly(40, 41, 42);
  }

  @Test
  void refusesWhatItWouldHaveToGuess() {
    assertRefused("a: 1\na: 2".getBytes(UTF_8), 2, "appears twice");
    assertRefused("{\"a\": 1,\n\"a\": 2}".getBytes(UTF_8), 2, "appears twice");
    assertRefused("a: 1\nb: .inf".getBytes(UTF_8), 2, "no JSON form");
    assertRefused("a: 1\nb: *c".getBytes(UTF_8), 2, "no anchor");
    assertRefused("a: \"\\ud83d\"".getBytes(UTF_8), 1, "half of a character");
    assertRefused("a: {{ b }}".getBytes(UTF_8), 1, "a key must be text");
    assertRefused("a: 1\nb: é".getBytes(StandardCharsets.ISO_8859_1), 2, "save the file as UTF-8");
  }

  @Test
  void namesTheLimitThatIsPassed() {
    String laughs =
        "l0: &l0 laugh\n"
            + IntStream.range(1, 40)
                .mapToObj(i -> "l%d: &l%d [*l%d, *l%d]\n".formatted(i, i, i - 1, i - 1))
                .collect(joining());

    assertThatThrownBy(() -> Documents.read(laughs))
        .hasMessage("aliases expand past the limit of 900 KiB");
    assertThatThrownBy(() -> Documents.read("[".repeat(100_000)))
        .hasMessage("nested deeper than the limit of 100");
    assertThatThrownBy(() -> Documents.read("--- a\n".repeat(20_001)))
        .hasMessage("more than the limit of 20000 documents");
  }

  @Test
  void aSyntaxErrorQuotesNoValue() {
    assertThatThrownBy(() -> Documents.read("password: \"hunter2\nnext: 1"))
        .isInstanceOf(UnreadableText.class)
        .message()
        .doesNotContain("hunter2");
    assertThatThrownBy(() -> Documents.read("{\"password\": hunter2 \""))
        .isInstanceOf(UnreadableText.class)
        .message()
        .doesNotContain("hunter2");
  }

  @Test
  void textSurvivesWritingAndReading() {
    List<String> pieces =
        List.of(
            "on", "n", "0", "1", "7", ".", "e", "x", "~", "null", " ", "\n", "\r", "\t", ":", "#",
            "-", "---", "'", "\"", "\\", "<<", "*", "&", "é", "\u0085", "\0", "😀", ".inf");
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      String text =
          random.ints(random.nextInt(4), 0, pieces.size()).mapToObj(pieces::get).collect(joining());
      ObjectNode document = Json.object().put(text, text);

      assertThat(only(YamlWriter.write(document))).isEqualTo(document);
    }
  }

  @Test
  void anyTextIsReadOrRefusedAndNeverCrashes() {
    String alphabet = "ab1 :-[]{},&*!|>'\"%@#?\n\t\\ux<";
    Random random = new Random(2);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(random.nextInt(14), 0, alphabet.length())
              .mapToObj(at -> alphabet.substring(at, at + 1))
              .collect(joining());
      try {
        Documents.read(text);
      } catch (UnreadableText e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  private static JsonNode only(String text) {
    List<Document> documents = Documents.read(text);
    assertThat(documents).hasSize(1);
    return documents.get(0).content();
  }

  private static void assertRefused(byte[] text, int line, String message) {
    assertThatThrownBy(() -> Documents.read(text, InputLimits.DEFAULT))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            UnreadableText.class, fault -> assertThat(fault.line()).isEqualTo(line));
  }
}
