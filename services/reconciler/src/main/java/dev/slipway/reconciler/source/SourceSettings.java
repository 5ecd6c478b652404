package dev.slipway.reconciler.source;

import dev.slipway.process.Program;
import dev.slipway.process.ReadLimits;
import java.nio.file.Path;

/** Where sources are cached, and what renders them. Each program is a path, or a name on PATH. */
public record SourceSettings(
    Path workDir,
    boolean allowFileSources,
    String helm,
    String kustomize,
    String sops,
    SourceLimits limits,
    ReadLimits reads) {

  public SourcePrograms programs() {
    return new SourcePrograms(
        program("helm", helm),
        program("kustomize", kustomize),
        program("sops", sops),
        workDir.resolve("rendering"),
        limits);
  }

  private Program program(String name, String path) {
    return new Program(name, path, reads, limits.bytes());
  }
}
