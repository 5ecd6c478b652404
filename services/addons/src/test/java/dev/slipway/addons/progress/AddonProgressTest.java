package dev.slipway.addons.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import org.junit.jupiter.api.Test;

class AddonProgressTest {
  @Test
  void readsAndWritesTheFieldNamesOfRelease010() {
    String stored =
"""
{"notes": [{"namespace": "a", "name": "b", "installed": true}],
 "trust": {"server": "git.example.com"},
 "findings": {"step": {"failure": "digest"}},
 "reportedTrouble": "digest"}
""";

    AddonProgress progress =
        Json.read(Json.text(Json.read(stored, AddonProgress.class)), AddonProgress.class);

    assertThat(progress.items).singleElement().matches(item -> item.installed);
    assertThat(progress.hostKeys.server).isEqualTo("git.example.com");
    assertThat(progress.diagnoses).containsOnlyKeys("step");
    assertThat(Json.tree(progress).fieldNames())
        .toIterable()
        .contains("notes", "trust", "findings");
  }
}
