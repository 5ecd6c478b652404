package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  private final Program shell = new Program("shell", "sh", Duration.ofMinutes(1), 1000);

  @TempDir Path folder;

  @Test
  void endsAProgramAndItsChildrenAtTheDeadline() {
    assertThatThrownBy(() -> run(shell.within(Duration.ofMillis(200)), "sleep 600; true"))
        .hasMessageContaining("did not finish within");
  }

  @Test
  void endsAProgramThatWritesTooMuch() {
    assertThatThrownBy(() -> run(shell, "yes"))
        .hasMessageContaining("more than the limit of 1000 bytes");
  }

  @Test
  void givesItAHomeOfItsOwnThatNoErrorNamesAndThatGoesAfterwards() {
    Program.Exit exit = run(shell, "echo \"a warning\nError: $HOME/file $USER\" >&2; exit 3");

    assertThatThrownBy(() -> exit.orThrow(IllegalStateException::new)).hasMessage("file");
    assertThat(folder).isEmptyDirectory();
  }

  private Program.Exit run(Program program, String script) {
    try (PrivateFolder home = PrivateFolder.in(folder)) {
      return program.run(home, List.of("-c", script), Map.of());
    }
  }
}
