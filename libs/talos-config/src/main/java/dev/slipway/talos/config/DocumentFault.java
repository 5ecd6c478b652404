package dev.slipway.talos.config;

import java.util.function.Supplier;

/** A fault inside a document. The caller knows which field brought it, and says so. */
final class DocumentFault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** {@code clause} follows a subject such as "the patch", and quotes no value. */
  DocumentFault(String clause) {
    super(clause, null, false, false);
  }

  /** Runs a step, and reports a fault in it as one of {@code subject}. */
  static <T> T attributeTo(String subject, Supplier<T> step) {
    try {
      return step.get();
    } catch (DocumentFault e) {
      throw new InvalidConfig(subject + " " + e.getMessage());
    }
  }

  /** The JSON pointer of a key below {@code path}. */
  static String below(String path, String key) {
    return path + "/" + key.replace("~", "~0").replace("/", "~1");
  }
}
