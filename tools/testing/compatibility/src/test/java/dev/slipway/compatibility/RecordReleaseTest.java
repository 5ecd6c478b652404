package dev.slipway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.compatibility.product.CommandRunner;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordReleaseTest {
  @Test
  void aVersionIsReleasedOnceItHasItsTag(@TempDir Path checkout) {
    CommandRunner runner = new CommandRunner(checkout, Map.of("GIT_CONFIG_GLOBAL", "/dev/null"));
    runner.run("git", "init");
    runner.run(
        "git",
        "-c",
        "user.name=T",
        "-c",
        "user.email=t@example.com",
        "commit",
        "--allow-empty",
        "-m",
        "One");
    runner.run("git", "tag", "v0.1.0");

    assertThat(RecordRelease.isReleased(checkout, "0.1.0")).isTrue();
    assertThat(RecordRelease.isReleased(checkout, "0.2.0")).isFalse();
  }
}
