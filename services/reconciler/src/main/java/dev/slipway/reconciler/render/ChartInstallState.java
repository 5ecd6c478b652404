package dev.slipway.reconciler.render;

import java.util.function.BooleanSupplier;

/**
 * What rendering a chart must know: whether it is an install or an upgrade, and whether to
 * regenerate values.
 *
 * @param installedAs the digest of the rendering that was installed; or one of the constants
 * @param renewal names the last {@code sync --regenerate}; empty if there was none
 * @param renewing whether that is still to be applied in full
 */
public record ChartInstallState(String installedAs, String renewal, boolean renewing) {
  public static final String NOT_YET = "";
  public static final String UPGRADED = "upgraded";

  /** Release 0.1.0 stored no digest, and rendered every revision as an install. */
  public static final String UNKNOWN = "unknown";

  public static final ChartInstallState NONE = new ChartInstallState(NOT_YET, "", false);

  /** Whether a rendering with this digest is an upgrade. */
  boolean upgrades(String digest, BooleanSupplier installedByHelm) {
    return installedAs.equals(NOT_YET)
        ? installedByHelm.getAsBoolean()
        : !installedAs.equals(UNKNOWN) && !installedAs.equals(digest);
  }
}
