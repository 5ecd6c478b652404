package dev.slipway.compatibility.surface;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MigrationSurfaceTest {
  private static final byte[] FIRST = "create table a (id text);\n".getBytes(UTF_8);
  private static final byte[] OTHER = "create table a (id bigint);\n".getBytes(UTF_8);

  @Test
  void catchesAnEditedScript() {
    assertThat(breaks(Map.of("V1__a.sql", OTHER)))
        .singleElement()
        .asString()
        .startsWith("V1__a.sql: was ");
  }

  @Test
  void catchesARenamedScript() {
    assertThat(breaks(Map.of("V1__b.sql", FIRST))).containsExactly("V1__a.sql: is removed");
  }

  @Test
  void letsANewScriptThrough() {
    assertThat(breaks(Map.of("V1__a.sql", FIRST, "V2__b.sql", OTHER))).isEmpty();
  }

  private static List<String> breaks(Map<String, byte[]> current) {
    return PlantedChanges.breaks(
        MigrationSurface.of(Map.of("V1__a.sql", FIRST)), MigrationSurface.of(current));
  }
}
