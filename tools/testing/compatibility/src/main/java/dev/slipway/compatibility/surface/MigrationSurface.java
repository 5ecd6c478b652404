package dev.slipway.compatibility.surface;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.slipway.model.Digests;
import java.util.Map;
import java.util.stream.Stream;

/** Describes Flyway's scripts. Flyway refuses to start if one has changed since it ran. */
final class MigrationSurface {
  private MigrationSurface() {}

  static Stream<ApiElement> of(Map<String, byte[]> scripts) {
    return scripts.entrySet().stream()
        .map(
            script ->
                ApiElement.named(script.getKey()).with(Trait.IS, checksum(script.getValue())));
  }

  // As for Flyway, the line endings of a checkout do not count.
  private static String checksum(byte[] script) {
    return Digests.sha256(new String(script, UTF_8).lines().collect(joining("\n")).getBytes(UTF_8));
  }
}
