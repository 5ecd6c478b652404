package dev.slipway.addons.helm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartSourceTest {
  @Test
  void namesARemoteChartAsHelmWantsIt() {
    assertThat(ChartSource.of("oci://registry.example.com/charts/", "web", "1.0.0", false))
        .isEqualTo(
            new ChartSource("oci://registry.example.com/charts/web", List.of("--version=1.0.0")));
    assertThat(ChartSource.of("https://example.com/a b", "web", null, false))
        .isEqualTo(new ChartSource("web", List.of("--repo=https://example.com/a%20b")));
  }

  @Test
  void readsAFolderOnlyWhereThatIsAllowedAndChecksItsVersion(@TempDir Path root)
      throws IOException {
    Path chart = Files.createDirectories(root.resolve("a b+c%/web"));
    Files.writeString(chart.resolve("Chart.yaml"), "version: 1.0.0");
    Path archive = Files.createFile(chart.resolveSibling("web-2.0.0.tgz"));
    String url = chart.getParent().toUri().toString();

    assertThat(ChartSource.of(url, "web", "v1.0.0", true).reference()).isEqualTo(chart.toString());
    assertThat(ChartSource.of(url, "web", "2.0.0", true).reference()).isEqualTo(archive.toString());
    assertThatThrownBy(() -> ChartSource.of(url, "web", "3.0.0", true))
        .hasMessageEndingWith("has version 1.0.0, not 3.0.0");
    assertThatThrownBy(() -> ChartSource.of(url, "web", null, false))
        .hasMessageContaining("only under `slipway up`");
  }
}
