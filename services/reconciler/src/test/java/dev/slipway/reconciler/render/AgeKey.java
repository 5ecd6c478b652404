package dev.slipway.reconciler.render;

import static java.util.stream.Collectors.joining;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;

/** A new age key, as age-keygen writes it. */
record AgeKey(String secret, String recipient) {
  private static final String LETTERS = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
  private static final int[] GENERATOR = {
    0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3
  };

  static AgeKey generate() {
    X25519PrivateKeyParameters key = new X25519PrivateKeyParameters(new SecureRandom());
    return new AgeKey(
        bech32("age-secret-key-", key.getEncoded()).toUpperCase(Locale.ROOT),
        bech32("age", key.generatePublicKey().getEncoded()));
  }

  private static String bech32(String prefix, byte[] key) {
    BigInteger bits = new BigInteger(1, key).shiftLeft(4);
    int[] words =
        IntStream.range(0, 52).map(i -> bits.shiftRight(5 * (51 - i)).intValue() & 31).toArray();
    int sum =
        Stream.of(
                prefix.chars().map(c -> c >> 5),
                IntStream.of(0),
                prefix.chars().map(c -> c & 31),
                IntStream.of(words),
                IntStream.of(new int[6]))
            .flatMapToInt(part -> part)
            .reduce(1, AgeKey::step);
    return IntStream.concat(
            IntStream.of(words), IntStream.range(0, 6).map(i -> ((sum ^ 1) >> (5 * (5 - i))) & 31))
        .mapToObj(word -> LETTERS.substring(word, word + 1))
        .collect(joining("", prefix + "1", ""));
  }

  private static int step(int sum, int word) {
    int next = ((sum & 0x1ffffff) << 5) ^ word;
    for (int i = 0; i < GENERATOR.length; i++) {
      next ^= ((sum >> (25 + i)) & 1) * GENERATOR[i];
    }
    return next;
  }
}
