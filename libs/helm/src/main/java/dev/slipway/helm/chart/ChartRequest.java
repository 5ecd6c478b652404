package dev.slipway.helm.chart;

import org.jspecify.annotations.Nullable;

/**
 * A chart to fetch from a repository or a registry.
 *
 * @param version one version or a range; null for the newest
 * @param loginId a digest of the login, so that a chart fetched with one login is never served to
 *     another
 */
public record ChartRequest(
    String repository, String chart, @Nullable String version, String loginId) {

  public ChartRequest {
    repository = repository.replace(" ", "%20").replaceAll("(?<=[^/:])/+$", "");
  }

  /** Whether it is in a local folder. Such a chart can change without a new version. */
  public boolean isLocal() {
    return repository.startsWith("file:");
  }
}
