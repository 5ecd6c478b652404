package dev.slipway.helm.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.process.Program;
import dev.slipway.process.ReadLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartCacheTest {
  /** Docker Hub cannot be dialled here, so this helm shows the logins that it was given. */
  @ParameterizedTest
  @CsvSource({
    "registry-1.docker.io, https://index.docker.io/v1/",
    "docker.io, https://index.docker.io/v1/",
    "127.0.0.1:5000, 127.0.0.1:5000"
  })
  void filesALoginWhereHelmLooksForItAndKeepsItOutOfTheError(
      String host, String name, @TempDir Path folder) throws IOException {
    Path helm =
        Files.writeString(folder.resolve("helm"), "#!/bin/sh\ncat registry.json >&2\nexit 1\n");
    assertThat(helm.toFile().setExecutable(true)).isTrue();
    ChartCache cache =
        new ChartCache(
            new Program("helm", helm.toString(), ReadLimits.of(Map.of()), 1000),
            folder.resolve("charts"),
            folder.resolve("work"),
            false);

    assertThatThrownBy(
            () ->
                cache.fetch(
                    new ChartRequest("oci://" + host + "/acme", "web", "1.0.0", "a"),
                    () -> new Login("ann", "hunter2", "")))
        .hasMessage("{\"auths\":{\"%s\":{\"auth\":\"***\"}}}", name);
  }
}
