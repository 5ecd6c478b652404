package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SettingSurfaceTest {
  @ConfigMapping(prefix = "slipway")
  public interface Released {
    @WithDefault("100")
    int resultsKept();

    Optional<String> token();
  }

  @ConfigMapping(prefix = "slipway")
  public interface Broken {
    @WithDefault("10")
    int resultsKept();

    String rootToken();
  }

  @ConfigMapping(prefix = "slipway")
  public interface Extended extends Released {
    Optional<String> zone();
  }

  @Test
  void catchesARenamedSettingAndAnotherDefault() {
    assertThat(
            PlantedChanges.breaks(
                SettingSurface.of(Released.class), SettingSurface.of(Broken.class)))
        .containsExactly(
            "SLIPWAY_RESULTS_KEPT: was default=100, and is now default=10",
            "SLIPWAY_TOKEN: is removed",
            "SLIPWAY_ROOT_TOKEN: is new, and required");
  }

  @Test
  void letsAnOptionalSettingThrough() {
    assertThat(
            PlantedChanges.breaks(
                SettingSurface.of(Released.class), SettingSurface.of(Extended.class)))
        .isEmpty();
  }
}
