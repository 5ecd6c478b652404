package dev.slipway.helm.generated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Finds the key and the text behind what Helm's {@code encryptAES} returns: a random block, then
 * the text in AES-256-CBC, all in base64.
 */
public final class Ciphertexts {
  private static final int BLOCK = 16;
  private static final int KEY_LENGTH = 32;
  private static final Pattern NO_TEXT = Pattern.compile("[\\p{Cntrl}\uFFFD&&[^\\s]]");
  private static final SecureRandom RANDOM = new SecureRandom();

  private Ciphertexts() {}

  /** With {@code encoded} false, the base64 is that of a Secret's data, and has been taken off. */
  record Aes(String key, String text, boolean encoded) implements Derivation {
    @Override
    public List<String> inputs() {
      return List.of(key, text);
    }

    @Override
    public Derivation withInputs(UnaryOperator<String> change) {
      return new Aes(change.apply(key), change.apply(text), encoded);
    }

    @Override
    public boolean gives(String value) {
      return bytesOf(value).flatMap(bytes -> decrypt(key, bytes)).equals(Optional.of(text));
    }

    @Override
    public String inPlaceOf(String sampled) {
      byte[] start = new byte[BLOCK];
      RANDOM.nextBytes(start);
      byte[] rest = run(Cipher.ENCRYPT_MODE, key, start, text.getBytes(UTF_8)).orElseThrow();
      byte[] all = Arrays.copyOf(start, BLOCK + rest.length);
      System.arraycopy(rest, 0, all, BLOCK, rest.length);
      return encoded ? Base64.getEncoder().encodeToString(all) : new String(all, ISO_8859_1);
    }

    @Override
    public String toString() {
      return "Aes";
    }
  }

  /** The derivation of each value in these fields that looks like a ciphertext. */
  public static Map<String, Derivation> explain(
      Collection<GeneratedField> fields, Collection<String> keys) {
    Map<String, Derivation> found = new HashMap<>();
    for (String value : GeneratedField.valuesOf(fields)) {
      bytesOf(value).ifPresent(bytes -> found.put(value, explain(value, bytes, keys)));
    }
    // A long password looks like a ciphertext too.
    List<String> inputs = found.values().stream().flatMap(each -> each.inputs().stream()).toList();
    inputs.forEach(input -> found.remove(input, new Derivation.Unknown()));
    return found;
  }

  private static Derivation explain(String value, byte[] bytes, Collection<String> keys) {
    return keys.stream()
        .flatMap(
            key ->
                decrypt(key, bytes)
                    .<Derivation>map(text -> new Aes(key, text, isAscii(value)))
                    .stream())
        .findFirst()
        .orElseGet(Derivation.Unknown::new);
  }

  private static Optional<byte[]> bytesOf(String value) {
    try {
      return Optional.of(
              isAscii(value) ? Base64.getDecoder().decode(value) : value.getBytes(ISO_8859_1))
          .filter(bytes -> bytes.length >= 2 * BLOCK && bytes.length % BLOCK == 0);
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }

  private static boolean isAscii(String value) {
    return value.chars().allMatch(character -> character < 0x80);
  }

  /** A wrong key gets the padding right now and then, but gives no text. */
  private static Optional<String> decrypt(String key, byte[] bytes) {
    byte[] rest = Arrays.copyOfRange(bytes, BLOCK, bytes.length);
    return run(Cipher.DECRYPT_MODE, key, Arrays.copyOf(bytes, BLOCK), rest)
        .map(plain -> new String(plain, UTF_8))
        .filter(text -> !NO_TEXT.matcher(text).find());
  }

  private static Optional<byte[]> run(int mode, String key, byte[] start, byte[] input) {
    try {
      Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
      cipher.init(
          mode,
          new SecretKeySpec(Arrays.copyOf(key.getBytes(UTF_8), KEY_LENGTH), "AES"),
          new IvParameterSpec(start));
      return Optional.of(cipher.doFinal(input));
    } catch (BadPaddingException wrongKey) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no AES-256", e);
    }
  }
}
