package dev.slipway.cli.progress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.printer.NotReadyCause;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.TerminalSize;
import dev.slipway.cli.terminal.UserShell;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ProgressViewTest {
  private static final FrameRenderer PLAIN = new FrameRenderer(false, false);
  private static final Duration ELAPSED = Duration.ofSeconds(42);
  private static final ProgressRow DONE =
      new ProgressRow("Cluster edge", "Ready", new WaitState.Reached(""), Duration.ofSeconds(7));
  private static final ProgressRow WAITING =
      new ProgressRow(
          "Machine cp-1",
          "Booting",
          new WaitState.Waiting(new NotReadyCause("NoAnswer", "No answer\nfrom Talos", null, null)),
          Duration.ZERO);

  @Test
  void theClockOfWhatIsDoneStandsStill() {
    assertThat(PLAIN.lines(List.of(DONE, WAITING), ELAPSED, true, new TerminalSize(80, 24)))
        .containsExactly(
            "+ Cluster edge  Ready       7s",
            "| Machine cp-1  Booting    42s  No answer from Talos",
            "1 of 2 done, 42s");
  }

  @Test
  void whatIsDoneMakesWayOnAShortScreen() {
    assertThat(PLAIN.lines(List.of(DONE, DONE, WAITING), ELAPSED, true, new TerminalSize(40, 3)))
        .containsExactly(
            "| Machine cp-1  Booting    42s  No a...", "2 of 3 done, 42s; 2 not shown");
  }

  @Test
  void aFrameFitsEveryScreen() {
    for (int columns = 3; columns < 70; columns++) {
      for (int rows = 2; rows < 6; rows++) {
        int width = columns;
        assertThat(
                new FrameRenderer(false, true)
                    .lines(
                        List.of(DONE, WAITING, WAITING),
                        ELAPSED,
                        false,
                        new TerminalSize(columns, rows)))
            .hasSizeLessThan(rows)
            .allMatch(line -> line.length() < width);
      }
    }
  }

  @Test
  void aTerminalIsRedrawnInPlaceAndGetsItsCursorBack() {
    assertThat(shown(Map.of()))
        .containsSubsequence("\033[?25l", "\033[2A", "\033[32m")
        .endsWith("\033[?25h");
  }

  @Test
  void noColorLeavesOutOnlyTheColour() {
    assertThat(shown(Map.of("NO_COLOR", "1")))
        .contains("\033[2A")
        .doesNotContainPattern("\033\\[\\d+m");
  }

  @Test
  void aDumbTerminalGetsPlainLines() {
    assertThat(shown(Map.of("TERM", "dumb"))).isEqualTo("[    7s] Cluster edge: Ready\n");
  }

  private static String shown(Map<String, String> environment) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Output out = new Output(bytes);
    UserShell shell =
        new UserShell(
            environment,
            Path.of(""),
            InputStream.nullInputStream(),
            out,
            out,
            () -> Optional.of(new TerminalSize(80, 24)));
    try (ProgressView view = ProgressView.of(shell)) {
      view.show(List.of(WAITING), ELAPSED, true);
      view.updated(DONE);
      view.show(List.of(DONE), ELAPSED, true);
    }
    return bytes.toString(UTF_8);
  }
}
