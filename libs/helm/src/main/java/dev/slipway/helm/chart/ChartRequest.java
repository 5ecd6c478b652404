package dev.slipway.helm.chart;

import org.jspecify.annotations.Nullable;

/**
 * A chart that is asked of a repository or a registry.
 *
 * @param version one version or a range; null for the newest
 * @param loginId stands for the login, so that what one fetched is never found with another
 */
public record ChartRequest(
    String repository, String chart, @Nullable String version, String loginId) {

  public ChartRequest {
    repository = repository.replace(" ", "%20").replaceAll("(?<=[^/:])/+$", "");
  }

  /** Such a chart is being worked on, and changes without a new version. */
  public boolean isLocal() {
    return repository.startsWith("file:");
  }
}
