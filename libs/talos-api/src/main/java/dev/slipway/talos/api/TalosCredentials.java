package dev.slipway.talos.api;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;

/**
 * What a client needs to talk to the nodes of one cluster.
 *
 * @param authority the cluster's {@code certs.os} CA
 * @param certificate signed by that CA for client use alone, with a role such as {@code os:admin}
 *     as its organization
 */
public record TalosCredentials(
    X509Certificate authority, X509Certificate certificate, PrivateKey key) {
  @Override
  public String toString() {
    return "TalosCredentials[" + certificate.getSubjectX500Principal() + "]";
  }
}
