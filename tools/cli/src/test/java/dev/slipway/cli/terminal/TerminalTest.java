package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TerminalTest {
  private static final String HOSTILE = "a\033[2J\u009b\u007f\r\nb";

  @Test
  void aLineHoldsNoControlCharacterAndNoSecondLine() {
    assertThat(Printable.line(HOSTILE + Character.toString(0x202e)))
        .isEqualTo("a\\u001b[2J\\u009b\\u007f b\\u202e");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDocumentIsMadePrintableWithoutChangingItsMeaning(boolean json) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    JsonNode value = Json.object().put("one", HOSTILE).put("two", "x\n\033y");

    (json ? OutputFormat.JSON : OutputFormat.YAML).print(new Output(bytes), value);

    assertThat(bytes.toString(UTF_8)).doesNotContain("\033", "\u009b", "\u007f", "\r");
    assertThat(Documents.read(bytes.toString(UTF_8)).get(0).content()).isEqualTo(value);
  }

  @Test
  void laterRowsLineUpWithEarlierOnes() {
    TextTable table = new TextTable();
    assertThat(table.lines(List.of(List.of("long-name", "x")))).containsExactly("long-name  x");
    assertThat(table.lines(List.of(List.of("a", "y")))).containsExactly("a          y");
  }

  @Test
  void onlyASizeFromSttyMeansATerminal() {
    assertThat(TerminalSize.parse("30 100\n")).contains(new TerminalSize(100, 30));
    assertThat(TerminalSize.parse("0 0\n")).contains(new TerminalSize(80, 24));
    assertThat(TerminalSize.parse("stty: 'standard input': Inappropriate ioctl for device\n"))
        .isEmpty();
  }
}
