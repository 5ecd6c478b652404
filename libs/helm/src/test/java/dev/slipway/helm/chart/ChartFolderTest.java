package dev.slipway.helm.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartFolderTest {

  @Test
  void readsAFolderOnlyWhereThatIsAllowedAndChecksItsVersion(@TempDir Path root)
      throws IOException {
    Path chart = Files.createDirectories(root.resolve("a b+c%/web"));
    Files.writeString(chart.resolve("Chart.yaml"), "version: 1.0.0");
    Path archive = Files.createFile(chart.resolveSibling("web-2.0.0.tgz"));
    String url = chart.getParent().toUri().toString();

    assertThat(ChartFolder.find(url, "web", "v1.0.0", true).path()).isEqualTo(chart);
    assertThat(ChartFolder.find(url, "web", "2.0.0", true).path()).isEqualTo(archive);
    assertThatThrownBy(() -> ChartFolder.find(url, "web", "3.0.0", true))
        .hasMessageEndingWith("has version 1.0.0, not 3.0.0");
    assertThatThrownBy(() -> ChartFolder.find(url, "web", null, false))
        .hasMessageContaining("only under `slipway up`");

    Files.writeString(chart.resolve("logo.png"), "version https://git-lfs.github.com/spec/v1\n");
    assertThat(ChartFolder.find(url, "web", null, true).path()).isEqualTo(chart);
    Files.writeString(
        Files.createDirectory(chart.resolve("templates")).resolve("a.yaml"),
        "{{ .Files.Get \"logo.png\" }}");
    assertThatThrownBy(() -> ChartFolder.find(url, "web", null, true))
        .hasMessageEndingWith("logo.png is a Git LFS pointer");
    Files.writeString(chart.resolve("logo.png"), "\0GITCRYPT\0");
    assertThatThrownBy(() -> ChartFolder.find(url, "web", null, true))
        .hasMessageEndingWith("logo.png is encrypted with git-crypt");
  }
}
