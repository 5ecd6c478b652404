package dev.slipway.process;

import dev.slipway.model.ErrorMessages;
import java.io.IOException;

/** A program could not do its work, for a cause other than its own exit code. */
public final class ProgramFailure extends RuntimeException {

  /** What went wrong. */
  public enum Kind {
    /** The input is not at fault, so another try may succeed. */
    UNAVAILABLE,
    TOO_MUCH_OUTPUT,
    BAD_FILE_NAME
  }

  private final Kind kind;
  private final String advice;

  ProgramFailure(Kind kind, String message, String advice) {
    super(message);
    this.kind = kind;
    this.advice = advice;
  }

  public static ProgramFailure ofFolder(IOException cause) {
    return new ProgramFailure(
        Kind.UNAVAILABLE,
        "Cannot use the work folder: " + ErrorMessages.describe(cause),
        "Check SLIPWAY_WORK_DIR, and its free space.");
  }

  public Kind kind() {
    return kind;
  }

  public String advice() {
    return advice;
  }
}
