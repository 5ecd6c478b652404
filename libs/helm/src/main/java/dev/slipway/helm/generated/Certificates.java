package dev.slipway.helm.generated;

import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Reads the names of a generated certificate. The chart's values decide those, so they count as
 * input.
 */
final class Certificates {
  private Certificates() {}

  static Optional<X509Certificate> in(String token) {
    try {
      return token.startsWith("-----BEGIN CERTIFICATE-----")
          ? Pem.readCertificates(token).stream().findFirst()
          : Optional.empty();
    } catch (PkiException e) {
      return Optional.empty();
    }
  }

  /** Its subject alternative names; empty for a text that is no certificate. */
  static Set<String> namesIn(String token) {
    Set<String> names = new TreeSet<>();
    try {
      X509Certificate certificate = in(token).orElse(null);
      if (certificate != null && certificate.getSubjectAlternativeNames() != null) {
        certificate
            .getSubjectAlternativeNames()
            .forEach(name -> names.add(String.valueOf(name.get(1))));
      }
      return names;
    } catch (CertificateException e) {
      return Set.of();
    }
  }
}
