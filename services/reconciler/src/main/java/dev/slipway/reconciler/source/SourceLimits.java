package dev.slipway.reconciler.source;

import dev.slipway.model.InputLimits;
import dev.slipway.reconciler.status.SourceReason;

/** How much one Application may declare. */
public record SourceLimits(int objects, int bytes) {
  public static final SourceLimits DEFAULT = new SourceLimits(50_000, 256 * 1024 * 1024);

  public void require(int objectsSoFar, long bytesSoFar) {
    if (objectsSoFar > objects || bytesSoFar > bytes) {
      throw passed();
    }
  }

  public SourceException passed() {
    return new SourceException(
        SourceReason.SOURCE_TOO_LARGE,
        "The source is past the limit of %d objects or %s"
            .formatted(objects, InputLimits.size(bytes)));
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
