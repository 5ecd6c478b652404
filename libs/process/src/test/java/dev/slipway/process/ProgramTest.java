package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  private final Program shell = shell(Map.of());

  @TempDir Path folder;

  @Test
  void endsAProgramAndItsChildrenAtTheDeadline() {
    assertThatThrownBy(() -> run(shell(Map.of(Limit.PROGRAM_TIME, "200ms")), "sleep 600; true"))
        .hasMessageContaining(
            "did not finish within the limit of 200ms (SLIPWAY_LIMITS_PROGRAM_TIME)");
  }

  @Test
  void endsAProgramThatTakesTooMuchMemory() {
    Program small = shell(Map.of(Limit.PROGRAM_MEMORY_BYTES, "8388608"));

    assertThatThrownBy(() -> run(small, "a=$(yes | head -c 50000000); sleep 600; echo $a"))
        .hasMessage(
            "the memory of shell passed the limit of 8 MiB (SLIPWAY_LIMITS_PROGRAM_MEMORY_BYTES)");
  }

  @Test
  void endsAProgramWithItsResource(@TempDir Path marks) throws IOException {
    Path pid = marks.resolve("pid");
    TaskHandle resource = new TaskHandle("team");
    try (FairPool threads = new FairPool("test", 1, 1)) {
      var result = resource.run(threads, () -> run(shell, "echo $$ > " + pid + "; exec sleep 600"));
      await().until(() -> pid.toFile().length() > 0);
      ProcessHandle program =
          ProcessHandle.of(Long.parseLong(Files.readString(pid).strip())).orElseThrow();

      resource.close();

      await().until(() -> result.isCancelled() && !program.isAlive());
    }
  }

  @Test
  void endsADetachedProgramAtItsDeadline() {
    try (PrivateFolder home = PrivateFolder.in(folder)) {
      ProcessLimits run =
          shell.detach(
              home, List.of("-c", "sleep 600"), Map.of(), new byte[0], Duration.ofMillis(100));

      await().until(() -> !run.process().isAlive());
      assertThat(run.cause().orElseThrow()).hasMessage("shell did not finish within 100ms");
    }
  }

  private static Program shell(Map<Limit, String> limits) {
    return new Program("shell", "sh", ReadLimits.of(limits), 1000);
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
