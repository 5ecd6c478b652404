package dev.slipway.addons.set;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a rig of its own, with the real helm and a real API server. */
@ExtendWith(SharedCluster.class)
abstract class RigTest {
  static final String PROBE = SharedCluster.CHARTS.resolve("probe").toString();

  Rig rig;

  @BeforeEach
  void openRig(@TempDir Path folder) throws IOException {
    rig = new Rig(folder);
  }

  @AfterEach
  void closeRig() {
    rig.close();
  }
}
