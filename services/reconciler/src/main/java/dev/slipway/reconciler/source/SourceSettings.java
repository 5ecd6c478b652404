package dev.slipway.reconciler.source;

import dev.slipway.reconciler.manifest.SourceLimits;
import dev.slipway.reconciler.program.Program;
import dev.slipway.reconciler.program.Programs;
import java.nio.file.Path;

/** Where sources are cached, and what renders them. Each program is a path, or a name on PATH. */
public record SourceSettings(
    Path workDir,
    boolean allowFileSources,
    String helm,
    String kustomize,
    String sops,
    SourceLimits limits) {

  public static SourceSettings standard(Path workDir, boolean allowFileSources) {
    return new SourceSettings(
        workDir, allowFileSources, "helm", "kustomize", "sops", SourceLimits.DEFAULT);
  }

  Programs programs() {
    return new Programs(
        new Program("helm", helm, limits),
        new Program("kustomize", kustomize, limits),
        new Program("sops", sops, limits),
        workDir.resolve("rendering"),
        limits);
  }
}
