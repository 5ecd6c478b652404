package dev.slipway.model.kinds.promotion;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Prometheus, or a server with its query API.
 *
 * @param url left out, the one that Slipway is configured with, with that one's credentials
 * @param secretRef holds token, or username and password; ca.crt; tls.crt and tls.key
 * @param tenant sent as {@code X-Scope-OrgID}
 * @param timeout for one query
 */
public record PrometheusRef(
    @Nullable String url,
    @Nullable SourceSecretRef secretRef,
    @Nullable String tenant,
    @Default("\"10s\"") Duration timeout) {
  /** The one that Slipway is configured with. */
  public static final PrometheusRef DEFAULT = at(null);

  private static final Pattern TENANT = Pattern.compile("\\p{Graph}{1,150}");

  public static PrometheusRef at(@Nullable String url) {
    return new PrometheusRef(url, null, null, Duration.ofSeconds(10));
  }

  public void check(Field prometheus) {
    if (url != null) {
      Formats.url(url, List.of("https", "http"), prometheus.at("url"));
      prometheus
          .at("url")
          .require(
              url.chars().noneMatch(c -> c == '?' || c == '#' || c == ' '),
              "must have no query, fragment or space");
      if (secretRef != null) {
        Formats.loginFor(url, prometheus.at("secretRef"));
      }
    }
    // Else a spec could point the operator's credentials at another tenant.
    prometheus
        .at("url")
        .require(
            url != null || (secretRef == null && tenant == null),
            "is required with secretRef or tenant");
    SourceSecretRef.check(secretRef, prometheus.at("secretRef"));
    prometheus
        .at("tenant")
        .require(
            tenant == null || TENANT.matcher(tenant).matches(),
            "must be 1 to 150 visible ASCII characters");
    prometheus
        .at("timeout")
        .require(
            !timeout.isZero() && timeout.compareTo(Duration.ofMinutes(2)) <= 0,
            "must be longer than 0s and at most 2m");
  }
}
