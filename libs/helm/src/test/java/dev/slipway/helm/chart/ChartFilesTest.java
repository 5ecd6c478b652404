package dev.slipway.helm.chart;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartFilesTest {
  @Test
  void valuesThatAreTooLargeAreRefusedAndNotCutShort(@TempDir Path folder) throws IOException {
    Path values = Files.writeString(folder.resolve("values.yaml"), "a: " + "x".repeat(5 << 20));
    Path archive = folder.resolve("web.tgz");
    try (var tar =
        new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(archive)))) {
      tar.putArchiveEntry(new TarArchiveEntry(values, "web/values.yaml"));
      Files.copy(values, tar);
      tar.closeArchiveEntry();
    }

    for (Path chart : List.of(folder, archive)) {
      assertThatThrownBy(() -> ChartFiles.values(chart))
          .hasMessageContainingAll("values.yaml", "larger than the limit of 5 MiB");
    }
  }
}
