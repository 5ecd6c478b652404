package dev.slipway.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The proof that a delivery comes from someone who knows the secret.
 *
 * @param ofBody whether it is an HMAC of the body; GitLab sends the secret itself
 */
record WebhookSignature(String given, boolean ofBody) {
  private static final String HMAC = "HmacSHA256";

  /** The headers are those of GitHub, Gitea and GitLab. */
  static Optional<WebhookSignature> in(Function<String, @Nullable String> headers) {
    return Optional.ofNullable(headers.apply("X-Hub-Signature-256"))
        .map(header -> header.replaceFirst("^sha256=", ""))
        .or(() -> Optional.ofNullable(headers.apply("X-Gitea-Signature")))
        .map(hex -> new WebhookSignature(hex, true))
        .or(
            () ->
                Optional.ofNullable(headers.apply("X-Gitlab-Token"))
                    .map(token -> new WebhookSignature(token, false)));
  }

  // Both sides are hashed, so the time that the comparison takes reveals nothing of the secret.
  boolean matches(String secret, byte[] body) {
    String expected = ofBody ? hmac(secret, body) : secret;
    return MessageDigest.isEqual(
        hmac(secret, expected.getBytes(UTF_8)).getBytes(UTF_8),
        hmac(secret, given.getBytes(UTF_8)).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "Signature";
  }

  private static String hmac(String secret, byte[] content) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), HMAC));
      return HexFormat.of().formatHex(mac.doFinal(content));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + HMAC, e);
    }
  }
}
