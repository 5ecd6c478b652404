package dev.slipway.reconciler.manifest;

import dev.slipway.model.InputLimits;

/** How much one Application may declare. */
public record SourceLimits(int objects, int bytes) {
  public static final SourceLimits DEFAULT = new SourceLimits(50_000, 256 * 1024 * 1024);

  public void require(int objectsSoFar, long bytesSoFar) {
    if (objectsSoFar > objects || bytesSoFar > bytes) {
      throw passed();
    }
  }

  public SourceFault passed() {
    return new SourceFault(
        "SourceTooLarge",
        "The source is past the limit of %d objects or %s"
            .formatted(objects, InputLimits.size(bytes)),
        "Split it into several Applications.");
  }

  public InputLimits ofOneFile() {
    return new InputLimits(
        InputLimits.DEFAULT.requestBytes(),
        bytes,
        objects,
        InputLimits.DEFAULT.depth(),
        InputLimits.DEFAULT.values());
  }
}
