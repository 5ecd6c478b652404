package dev.slipway.gateway.identity;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.slipway.gateway.access.AccessFile;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Tls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import javax.net.ssl.SSLSocketFactory;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Finds an issuer's signing keys through its discovery document. They are fetched when the first
 * token arrives, so the gateway can start while the issuer is down.
 */
final class IssuerKeys {
  private static final Logger LOG = Logger.getLogger(IssuerKeys.class);
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int MAX_RESPONSE_BYTES = 1024 * 1024;
  private static final Duration CACHE_TTL = Duration.ofMinutes(5);
  private static final Duration KEPT_IN_AN_OUTAGE = Duration.ofHours(1);

  /** A token with an unknown key triggers a fetch, but at most twice in this time. */
  private static final Duration BETWEEN_REQUESTS = Duration.ofSeconds(10);

  private final String issuer;
  private final ResourceRetriever http;
  private volatile boolean failing;

  IssuerKeys(AccessFile.Oidc settings) {
    this.issuer = settings.issuer();
    this.http =
        new DefaultResourceRetriever(
            TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_RESPONSE_BYTES, true, trusting(settings.ca()));
  }

  JWKSource<SecurityContext> source() {
    URL discovery = url(issuer.replaceAll("/$", "") + "/.well-known/openid-configuration");
    return JWKSourceBuilder.<SecurityContext>create(discovery, this::fetch)
        .cache(CACHE_TTL.toMillis(), 3L * TIMEOUT_MILLIS)
        .refreshAheadCache(false)
        .rateLimited(BETWEEN_REQUESTS.toMillis())
        .outageTolerant(KEPT_IN_AN_OUTAGE.toMillis())
        .build();
  }

  /** Whether the last request for the keys failed. */
  boolean failing() {
    return failing;
  }

  private Resource fetch(URL discovery) throws IOException {
    try {
      Resource keys = http.retrieveResource(keysUrl(http.retrieveResource(discovery)));
      failing = false;
      return keys;
    } catch (IOException e) {
      failing = true;
      LOG.warnf(
          "The keys of the OIDC issuer %s cannot be read: %s", issuer, ErrorMessages.describe(e));
      throw e;
    }
  }

  private URL keysUrl(Resource discovery) throws IOException {
    JsonNode document = Json.mapper().readTree(discovery.getContent());
    if (!document.path("issuer").asText().equals(issuer)) {
      throw new IOException("its discovery document names the issuer " + document.path("issuer"));
    }
    String keys = document.path("jwks_uri").asText();
    if (!AccessFile.Oidc.isSafeForKeys(keys)) {
      throw new IOException("the jwks_uri of its discovery document is no https:// URL");
    }
    return url(keys);
  }

  private static URL url(String checked) {
    try {
      return URI.create(checked).toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable SSLSocketFactory trusting(@Nullable String authorities) {
    try {
      return authorities == null ? null : Tls.context(authorities).getSocketFactory();
    } catch (PkiException e) {
      throw new IllegalArgumentException(
          "SLIPWAY_ACCESS_FILE: oidc.ca: must be PEM certificates", e);
    }
  }
}
