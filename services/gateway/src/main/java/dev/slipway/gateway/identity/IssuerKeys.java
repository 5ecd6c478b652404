package dev.slipway.gateway.identity;

import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.Resource;
import dev.slipway.model.ErrorMessages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import org.jboss.logging.Logger;

/**
 * Finds an issuer's signing keys through its discovery document. They are fetched when the first
 * token arrives, so the gateway can start while the issuer is down.
 */
final class IssuerKeys {
  private static final Logger LOG = Logger.getLogger(IssuerKeys.class);
  private static final Duration CACHE_TTL = Duration.ofMinutes(5);
  private static final Duration KEPT_IN_AN_OUTAGE = Duration.ofHours(1);

  /** A token with an unknown key triggers a fetch, but at most twice in this time. */
  private static final Duration BETWEEN_REQUESTS = Duration.ofSeconds(10);

  private final String issuer;
  private final IssuerClient client;
  private volatile boolean failing;

  IssuerKeys(String issuer, IssuerClient client) {
    this.issuer = issuer;
    this.client = client;
  }

  JWKSource<SecurityContext> source() {
    return JWKSourceBuilder.<SecurityContext>create(url(client.discoveryUrl()), unused -> fetch())
        .cache(CACHE_TTL.toMillis(), IssuerClient.TIMEOUT.multipliedBy(3).toMillis())
        .refreshAheadCache(false)
        .rateLimited(BETWEEN_REQUESTS.toMillis())
        .outageTolerant(KEPT_IN_AN_OUTAGE.toMillis())
        .build();
  }

  /** Whether the last request for the keys failed. */
  boolean failing() {
    return failing;
  }

  private Resource fetch() throws IOException {
    try {
      String keys = client.get(IssuerClient.endpoint(client.discover(), "jwks_uri"));
      failing = false;
      return new Resource(keys, null);
    } catch (IOException e) {
      failing = true;
      LOG.warnf(
          "The keys of the OIDC issuer %s cannot be read: %s", issuer, ErrorMessages.describe(e));
      throw e;
    }
  }

  private static URL url(URI checked) {
    try {
      return checked.toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
