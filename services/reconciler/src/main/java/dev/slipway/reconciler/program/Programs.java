package dev.slipway.reconciler.program;

import dev.slipway.reconciler.manifest.SourceLimits;
import java.nio.file.Path;

/** The programs that rendering needs, and the folder that they work in. */
public record Programs(
    Program helm, Program kustomize, Program sops, Path folder, SourceLimits limits) {
  public Scratch scratch() {
    return new Scratch(folder);
  }
}
