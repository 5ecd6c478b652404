package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
  @Test
  void dropsOnlyWhatNobodyHasUsedForAMonth(@TempDir Path folder) throws IOException {
    Path stale = folder.resolve("shelf/stale");
    Files.createDirectories(stale.resolve("objects"));
    Path used = Files.createFile(folder.resolve("shelf/used"));
    List<Path> dropped = new ArrayList<>();
    DiskCache cache = new DiskCache(folder, 2, dropped::add);

    cache.use(used, Instant.now().plus(Duration.ofDays(29)));
    assertThat(dropped).isEmpty();
    cache.use(folder.resolve("shelf/coming"), Instant.now().plus(Duration.ofDays(31)));

    assertThat(dropped).containsExactly(stale);
    assertThat(folder.resolve("shelf").toFile().list()).containsExactly("used");
  }
}
