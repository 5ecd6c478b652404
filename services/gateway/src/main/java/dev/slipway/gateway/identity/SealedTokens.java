package dev.slipway.gateway.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Digests;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a pasted token under its session's value, which the database does not hold. */
final class SealedTokens {
  private SealedTokens() {}

  static String seal(String token, String session) {
    return Base64.getEncoder()
        .encodeToString(crypt(Cipher.ENCRYPT_MODE, session, token.getBytes(UTF_8)));
  }

  static String open(String sealed, String session) {
    return new String(
        crypt(Cipher.DECRYPT_MODE, session, Base64.getDecoder().decode(sealed)), UTF_8);
  }

  /** Each key encrypts once, so the nonce may be fixed. */
  private static byte[] crypt(int mode, String session, byte[] input) {
    // With the prefix, the key differs from the digest that the session is stored under.
    byte[] key = HexFormat.of().parseHex(Digests.sha256(("key " + session).getBytes(UTF_8)));
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
      return cipher.doFinal(input);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A session's token cannot be encrypted or read", e);
    }
  }
}
