package dev.slipway.helm.generated;

import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What a generated certificate is for, which the chart's values decide. */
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

  /** The addresses that it is valid for; none for any other text. */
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
