package dev.slipway.gateway.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import jakarta.inject.Singleton;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Sessions of the console. The cookie holds the encrypted token, and the database holds its key. So
 * each request still checks the token, the database never holds it, and deleting the key ends the
 * session.
 */
@Singleton
public class ConsoleSessions {
  private static final Duration LIFETIME = Duration.ofHours(12);
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern COOKIE = Pattern.compile("([-0-9a-f]{36})\\.([-_A-Za-z0-9]+)");

  private final SpecStore specs;

  ConsoleSessions(SpecStore specs) {
    this.specs = specs;
  }

  /** Returns the cookie's value. */
  public String begin(String token) {
    byte[] key = new byte[32];
    RANDOM.nextBytes(key);
    Instant now = Instant.now();
    SessionRow session =
        new SessionRow(
            UUID.randomUUID().toString(), HexFormat.of().formatHex(key), now.plus(LIFETIME));
    specs.write(
        catalog -> {
          catalog.transaction().execute("delete from SessionRow where expiresAt < ?1", now);
          catalog.transaction().insert(List.of(session));
        });
    try {
      return session.id
          + "."
          + Base64.getUrlEncoder()
              .withoutPadding()
              .encodeToString(cipher(Cipher.ENCRYPT_MODE, session).doFinal(token.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("The JVM has no AES-GCM", e);
    }
  }

  /** Empty if the session has ended, or the cookie is not one that {@link #begin} made. */
  public Optional<String> tokenIn(String cookie) {
    Matcher parts = COOKIE.matcher(cookie);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return specs
        .transact(catalog -> catalog.transaction().find(SessionRow.class, parts.group(1)))
        .filter(session -> Instant.now().isBefore(session.expiresAt))
        .flatMap(session -> decrypt(session, parts.group(2)));
  }

  public void end(String cookie) {
    Matcher parts = COOKIE.matcher(cookie);
    if (parts.matches()) {
      specs.accept(catalog -> end(catalog, parts.group(1)));
    }
  }

  private static boolean end(SpecCatalog catalog, String id) {
    boolean known = catalog.transaction().find(SessionRow.class, id).isPresent();
    if (known) {
      catalog.recordRevocation();
      catalog.transaction().execute("delete from SessionRow where id = ?1", id);
    }
    return known;
  }

  /** For after a restore: the backup may hold sessions that have ended since. */
  public static void endAll(SpecCatalog catalog) {
    catalog.transaction().execute("delete from SessionRow");
  }

  private static Optional<String> decrypt(SessionRow session, String sealed) {
    try {
      return Optional.of(
          new String(
              cipher(Cipher.DECRYPT_MODE, session).doFinal(Base64.getUrlDecoder().decode(sealed)),
              UTF_8));
    } catch (GeneralSecurityException | ProviderException | IllegalArgumentException forged) {
      return Optional.empty();
    }
  }

  /** Each key encrypts once, so the nonce may be fixed. */
  private static Cipher cipher(int mode, SessionRow session) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(HexFormat.of().parseHex(session.tokenKey), "AES"),
        new GCMParameterSpec(128, new byte[12]));
    return cipher;
  }
}
