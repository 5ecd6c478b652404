package dev.slipway.model;

/**
 * How much input is accepted. Past a limit the answer is a refusal that names it.
 *
 * @param values how many keys, scalars, lists and mappings are held at once. Bytes alone bound no
 *     memory: {@code [[],[],...]} takes forty times its length once it is read.
 */
public record InputLimits(
    int resourceBytes, int requestBytes, int documents, int depth, int values) {
  public static final InputLimits DEFAULT =
      new InputLimits(900 * 1024, 32 * 1024 * 1024, 20_000, 100, 2_000_000);

  /** A size as people read it. */
  public static String size(long bytes) {
    if (bytes % (1024 * 1024) == 0) {
      return bytes / (1024 * 1024) + " MiB";
    }
    return bytes % 1024 == 0 ? bytes / 1024 + " KiB" : bytes + " bytes";
  }
}
