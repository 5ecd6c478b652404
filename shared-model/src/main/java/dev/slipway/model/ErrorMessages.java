package dev.slipway.model;

/** Puts a failure into one line for people. */
public final class ErrorMessages {
  private static final int LONGEST = 600;
  private static final int DEEPEST = 10;

  private ErrorMessages() {}

  /** The outermost message, and the root cause where it adds something. */
  public static String describe(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0; depth < DEEPEST && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    String outer = firstLine(failure);
    String inner = firstLine(root);
    String text = outer.contains(inner) ? outer : outer + ": " + inner;
    return Excerpts.text(text, LONGEST);
  }

  // Parsers and databases put the offending data on the lines after the first.
  private static String firstLine(Throwable failure) {
    String message = failure.getMessage();
    return message == null || message.isBlank()
        ? failure.getClass().getSimpleName()
        : message.strip().lines().findFirst().orElse("");
  }
}
