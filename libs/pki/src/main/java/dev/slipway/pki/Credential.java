package dev.slipway.pki;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;

/** A certificate with its private key. */
public record Credential(X509Certificate certificate, PrivateKey key) {

  /** Reads both halves, and refuses a key that belongs to another certificate. */
  public static Credential fromPem(String certificatePem, String keyPem) {
    X509Certificate certificate = Pem.readCertificate(certificatePem);
    PrivateKey key = Pem.readPrivateKey(keyPem);
    if (!Arrays.equals(
        certificate.getPublicKey().getEncoded(), PrivateKeys.publicKeyOf(key).getEncoded())) {
      throw new PkiException("The private key does not belong to the certificate");
    }
    return new Credential(certificate, key);
  }

  /** The certificate as PEM. */
  public String certificatePem() {
    return Pem.write(certificate);
  }

  /** The key as PEM, in the form that Talos writes. */
  public String keyPem() {
    return Pem.write(key);
  }

  /** The end of the certificate's life. */
  public Instant expiresAt() {
    return certificate.getNotAfter().toInstant();
  }

  @Override
  public String toString() {
    return "Credential[" + certificate.getSubjectX500Principal() + ", until " + expiresAt() + "]";
  }
}
