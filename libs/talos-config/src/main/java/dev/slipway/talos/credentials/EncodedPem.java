package dev.slipway.talos.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/** PEM inside base64, as Talos and kubeconfigs embed it. */
final class EncodedPem {
  private EncodedPem() {}

  static String encode(String pem) {
    return Base64.getEncoder().encodeToString(pem.getBytes(UTF_8));
  }

  static String decode(String encoded) {
    return new String(Base64.getDecoder().decode(encoded), UTF_8);
  }
}
