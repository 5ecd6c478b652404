package dev.slipway.reconciler.source;

import dev.slipway.model.Obstacle;
import dev.slipway.reconciler.status.SourceReason;

/** A source that cannot be read as it is. The message quotes no value of a Secret. */
public final class SourceException extends RuntimeException {

  private final transient Obstacle obstacle;

  public SourceException(Obstacle obstacle) {
    super(obstacle.message());
    this.obstacle = obstacle;
  }

  public SourceException(SourceReason reason, String message) {
    this(reason.because(message));
  }

  /** For a case that needs other advice than the reason's own. */
  public SourceException(SourceReason reason, String message, String advice) {
    this(reason.because(message).withAdvice(advice));
  }

  public static SourceException fileSourceRefused(String what, String field) {
    String message = "file:// sources are off, since SLIPWAY_ALLOW_FILE_SOURCES is not true";
    return new SourceException(SourceReason.FILE_SOURCE_REFUSED.because(message, what, field));
  }

  public static SourceException placeholder(String what) {
    return new SourceException(
        SourceReason.INVALID_SOURCE,
        what + ", which Slipway cannot read",
        "Commit the file itself, or encrypt it with SOPS.");
  }

  public static SourceException invalid(String message) {
    return new SourceException(SourceReason.INVALID_SOURCE, message);
  }

  /** A problem that is not in the source's content, such as a server that is down. */
  public static SourceException unavailable(String message, String advice) {
    return new SourceException(SourceReason.SOURCE_UNAVAILABLE, message, advice);
  }

  /** Whether another try may succeed with no change to the source or the spec. */
  public boolean retryable() {
    return obstacle.is(SourceReason.SOURCE_UNAVAILABLE);
  }

  public Obstacle obstacle() {
    return obstacle;
  }
}
