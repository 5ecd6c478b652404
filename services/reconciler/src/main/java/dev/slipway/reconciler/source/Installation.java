package dev.slipway.reconciler.source;

import java.util.function.BooleanSupplier;

/**
 * What a chart must know of how its Application stands.
 *
 * @param installedAs the digest of the rendering that was installed; or one of the constants
 * @param renewal names the last {@code sync --regenerate}; empty if there was none
 * @param renewing whether that is still to be applied in full
 */
public record Installation(String installedAs, String renewal, boolean renewing) {
  public static final String NOT_YET = "";
  public static final String UPGRADED = "upgraded";

  /** Release 0.1.0 stored no digest, and rendered every revision as an install. */
  public static final String UNKNOWN = "unknown";

  public static final Installation NONE = new Installation(NOT_YET, "", false);

  /** Whether a rendering with this digest is an upgrade. */
  boolean upgrades(String digest, BooleanSupplier installedByHelm) {
    return installedAs.equals(NOT_YET)
        ? installedByHelm.getAsBoolean()
        : !installedAs.equals(UNKNOWN) && !installedAs.equals(digest);
  }
}
