package dev.slipway.addons.helm;

import dev.slipway.model.Digests;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chart that a release asks for.
 *
 * @param version null for the newest
 */
public record ChartRequest(String repository, String chart, @Nullable String version, Login login) {
  public ChartRequest {
    repository = repository.replace(" ", "%20").replaceAll("(?<=[^/:])/+$", "");
  }

  /**
   * Names the chart together with the login, so that what one login fetched is never found with
   * another.
   */
  String shelf() {
    return Digests.of(
        List.of(repository, chart, login.username(), login.password(), login.authority()));
  }
}
