package dev.slipway.reconciler.manifest;

import dev.slipway.reconciler.status.Obstacle;

/** A source that cannot be read as it is. The message quotes no value of a Secret. */
public final class SourceFault extends RuntimeException {
  private static final String UNAVAILABLE = "SourceUnavailable";

  private final transient Obstacle obstacle;

  public SourceFault(String reason, String message, String advice) {
    super(message);
    this.obstacle = new Obstacle(reason, message, advice);
  }

  public static SourceFault standIn(String what) {
    return new SourceFault(
        "InvalidSource",
        what + ", which Slipway cannot read",
        "Commit the file itself, or encrypt it with SOPS.");
  }

  public static SourceFault invalid(String message) {
    return new SourceFault("InvalidSource", message, "Mend it in the source.");
  }

  public static SourceFault notImplemented(String what, String advice) {
    return new SourceFault("NotImplemented", what + ", which is not implemented yet", advice);
  }

  /** Trouble that says nothing of the source's content, such as a server that is away. */
  public static SourceFault unavailable(String message, String advice) {
    return new SourceFault(UNAVAILABLE, message, advice);
  }

  /** Whether another try may succeed with no change to the source or the spec. */
  public boolean mayPass() {
    return obstacle.reason().equals(UNAVAILABLE);
  }

  public Obstacle obstacle() {
    return obstacle;
  }
}
