package dev.slipway.reconciler.source;

import dev.slipway.process.Program;
import dev.slipway.reconciler.manifest.Programs;
import dev.slipway.reconciler.manifest.SourceLimits;
import java.nio.file.Path;
import java.time.Duration;

/** Where sources are cached, and what renders them. Each program is a path, or a name on PATH. */
public record SourceSettings(
    Path workDir,
    boolean allowFileSources,
    String helm,
    String kustomize,
    String sops,
    SourceLimits limits) {

  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  Programs programs() {
    return new Programs(
        program("helm", helm),
        program("kustomize", kustomize),
        program("sops", sops),
        workDir.resolve("rendering"),
        limits);
  }

  private Program program(String name, String path) {
    return new Program(name, path, TIME_LIMIT, limits.bytes());
  }
}
