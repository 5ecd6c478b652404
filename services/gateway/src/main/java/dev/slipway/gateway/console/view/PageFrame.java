package dev.slipway.gateway.console.view;

import org.jspecify.annotations.Nullable;

/**
 * What every page shows around its content.
 *
 * @param version changes whenever the page would
 * @param trouble why what the page shows may be out of date
 */
public record PageFrame(
    String title, String path, String viewer, String version, @Nullable String trouble) {

  /** The address that answers with the page once it has changed. */
  public String poll() {
    return path + (path.contains("?") ? "&" : "?") + "seen=" + version;
  }
}
