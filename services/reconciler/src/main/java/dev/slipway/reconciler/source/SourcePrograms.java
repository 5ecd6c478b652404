package dev.slipway.reconciler.source;

import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import java.nio.file.Path;

/** The programs that rendering needs, and the folder that they work in. */
public record SourcePrograms(
    Program helm, Program kustomize, Program sops, Path folder, SourceLimits limits) {
  public PrivateFolder scratch() {
    return PrivateFolder.in(folder);
  }
}
