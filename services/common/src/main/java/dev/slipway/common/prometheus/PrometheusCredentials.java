package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Digests;
import dev.slipway.pki.Credential;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Tls;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The keys of a Secret, as headers and TLS settings. Not a record, so that it prints no value. */
final class PrometheusCredentials {
  /** Names keys, never values. */
  static final class Unusable extends RuntimeException {
    Unusable(String message) {
      super(message);
    }
  }

  private final Map<String, String> values;

  PrometheusCredentials(Map<String, String> values) {
    this.values = values;
    requireBoth("username", "password");
    requireBoth("tls.crt", "tls.key");
    if (values.containsKey("token") && values.containsKey("username")) {
      throw new Unusable("the credentials have both token and username; keep one");
    }
  }

  Map<String, String> headers(@Nullable String tenant) {
    Map<String, String> headers = new HashMap<>();
    if (tenant != null) {
      headers.put("X-Scope-OrgID", tenant);
    }
    if (values.containsKey("token")) {
      if (!line("token").matches("\\p{Graph}+")) {
        throw new Unusable("token must be one line of visible ASCII characters");
      }
      headers.put("Authorization", "Bearer " + line("token"));
    } else if (values.containsKey("username")) {
      String pair = line("username") + ":" + line("password");
      headers.put(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }
    return headers;
  }

  String tlsDigest() {
    return Digests.of(List.of(line("ca.crt"), line("tls.crt"), line("tls.key")));
  }

  /** It follows no redirect, which could carry the credentials elsewhere. */
  HttpClient newClient() {
    try {
      KeyManager[] own =
          values.containsKey("tls.crt")
              ? new KeyManager[] {
                Tls.keyManager(Credential.fromPem(line("tls.crt"), line("tls.key")))
              }
              : null;
      TrustManager[] trusted =
          values.containsKey("ca.crt")
              ? new TrustManager[] {Tls.trustManager(line("ca.crt"))}
              : null;
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(own, trusted, null);
      return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls).build();
    } catch (PkiException | GeneralSecurityException e) {
      throw new Unusable("ca.crt, tls.crt or tls.key is not usable PEM");
    }
  }

  // Files, and Secrets made of them, often end in a line break.
  private String line(String key) {
    return values.getOrDefault(key, "").replaceFirst("\\R\\z", "");
  }

  private void requireBoth(String one, String other) {
    if (values.containsKey(one) != values.containsKey(other)) {
      throw new Unusable("the credentials need both " + one + " and " + other + ", or neither");
    }
  }
}
