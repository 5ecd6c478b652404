package dev.slipway.pki;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What a {@link CertificateAuthority} is asked to issue.
 *
 * @param alternativeNames host names and IP addresses, told apart by their form
 */
public record CertificateRequest(
    Subject subject,
    List<String> alternativeNames,
    Set<Usage> usages,
    KeyType keyType,
    Duration lifetime) {

  /** The side of a TLS connection that a certificate may take. */
  public enum Usage {
    SERVER,
    CLIENT
  }

  public CertificateRequest {
    alternativeNames = List.copyOf(alternativeNames);
    usages = Set.copyOf(usages);
    if (usages.isEmpty()) {
      throw new IllegalArgumentException("A certificate needs at least one usage");
    }
    if (lifetime.isNegative() || lifetime.isZero()) {
      throw new IllegalArgumentException("The lifetime must be positive, but is " + lifetime);
    }
  }

  /** A certificate for a server that answers at the given names and addresses. */
  public static CertificateRequest server(
      Subject subject, List<String> alternativeNames, KeyType keyType, Duration lifetime) {
    return new CertificateRequest(
        subject, alternativeNames, Set.of(Usage.SERVER), keyType, lifetime);
  }

  /** A certificate for a client. */
  public static CertificateRequest client(Subject subject, KeyType keyType, Duration lifetime) {
    return new CertificateRequest(subject, List.of(), Set.of(Usage.CLIENT), keyType, lifetime);
  }
}
