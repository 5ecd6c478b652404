package dev.slipway.gateway.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Digests;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Makes the values of tokens and sessions, and the digests that they are stored under. */
final class RandomValues {
  private static final SecureRandom RANDOM = new SecureRandom();

  private RandomValues() {}

  static String hex(int bytes) {
    byte[] value = new byte[bytes];
    RANDOM.nextBytes(value);
    return HexFormat.of().formatHex(value);
  }

  // So many random bits cannot be guessed, so a slow hash would add nothing.
  static String digest(String value) {
    return Digests.sha256(value.getBytes(UTF_8));
  }
}
