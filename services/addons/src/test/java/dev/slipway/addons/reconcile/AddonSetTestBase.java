package dev.slipway.addons.reconcile;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an AddonSet of its own, with the real helm and a real API server. */
@ExtendWith(SharedCluster.class)
abstract class AddonSetTestBase {
  static final String PROBE = SharedCluster.CHARTS.resolve("probe").toString();

  AddonSetFixture addons;

  @BeforeEach
  void createSet(@TempDir Path folder) throws IOException {
    addons = new AddonSetFixture(folder);
  }

  @AfterEach
  void closeSet() {
    addons.close();
  }
}
