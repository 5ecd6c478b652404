package dev.slipway.pki;

import dev.slipway.pki.CertificateRequest.Usage;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A self-signed authority that issues server and client certificates. */
public record CertificateAuthority(Credential credential) {
  /** Certificates start this much in the past, for a peer whose clock is behind. */
  public static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  private static final SecureRandom RANDOM = new SecureRandom();

  public CertificateAuthority {
    if (credential.certificate().getBasicConstraints() < 0) {
      throw new PkiException("The certificate is not that of a certificate authority");
    }
  }

  /** Makes a new authority, with the extensions that Talos gives its own. */
  public static CertificateAuthority create(
      Subject subject, KeyType keyType, Duration lifetime, Clock clock) {
    KeyPair keys = keyType.generate();
    try {
      X509v3CertificateBuilder builder =
          builder(subject.toX500(), subject, keys.getPublic(), lifetime, clock)
              .addExtension(
                  Extension.keyUsage,
                  true,
                  new KeyUsage(KeyUsage.digitalSignature | KeyUsage.keyCertSign))
              .addExtension(Extension.extendedKeyUsage, false, purposes(Set.of(Usage.values())))
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
              .addExtension(
                  Extension.subjectKeyIdentifier,
                  false,
                  new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
      return new CertificateAuthority(
          new Credential(sign(builder, keys.getPrivate()), keys.getPrivate()));
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new PkiException("Cannot create a certificate authority for " + subject, e);
    }
  }

  /** Loads an authority from its certificate and key. */
  public static CertificateAuthority fromPem(String certificatePem, String keyPem) {
    return new CertificateAuthority(Credential.fromPem(certificatePem, keyPem));
  }

  /** The authority's certificate as PEM. */
  public String certificatePem() {
    return credential.certificatePem();
  }

  /** The authority's key as PEM, in the form that Talos writes. */
  public String keyPem() {
    return credential.keyPem();
  }

  /** Makes a new key and a certificate for it. */
  public Credential issue(CertificateRequest request, Clock clock) {
    KeyPair keys = request.keyType().generate();
    try {
      var issuer = new X509CertificateHolder(credential.certificate().getEncoded());
      X509v3CertificateBuilder builder =
          builder(
                  issuer.getSubject(),
                  request.subject(),
                  keys.getPublic(),
                  request.lifetime(),
                  clock)
              .addExtension(Extension.keyUsage, true, keyUsage(keys.getPublic()))
              .addExtension(Extension.extendedKeyUsage, false, purposes(request.usages()))
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(false));
      SubjectKeyIdentifier issuerKey = SubjectKeyIdentifier.fromExtensions(issuer.getExtensions());
      if (issuerKey != null) {
        builder.addExtension(
            Extension.authorityKeyIdentifier,
            false,
            new AuthorityKeyIdentifier(issuerKey.getKeyIdentifier()));
      }
      if (!request.alternativeNames().isEmpty()) {
        // RFC 5280 makes the names critical when they are the only identity.
        builder.addExtension(
            Extension.subjectAlternativeName,
            request.subject().equals(Subject.EMPTY),
            generalNames(request.alternativeNames()));
      }
      return new Credential(sign(builder, credential.key()), keys.getPrivate());
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new PkiException("Cannot issue a certificate for " + request.subject(), e);
    }
  }

  private static X509v3CertificateBuilder builder(
      X500Name issuer, Subject subject, PublicKey key, Duration lifetime, Clock clock) {
    Instant now = clock.instant();
    return new JcaX509v3CertificateBuilder(
        issuer,
        new BigInteger(126, RANDOM).setBit(126),
        Date.from(now.minus(CLOCK_SKEW)),
        Date.from(now.plus(lifetime)),
        subject.toX500(),
        key);
  }

  private static X509Certificate sign(X509v3CertificateBuilder builder, PrivateKey key)
      throws IOException, OperatorCreationException {
    var signer = new JcaContentSignerBuilder(PrivateKeys.signatureAlgorithm(key)).build(key);
    return Pem.parseCertificate(builder.build(signer).getEncoded());
  }

  private static KeyUsage keyUsage(PublicKey key) {
    boolean rsa = key.getAlgorithm().equals("RSA");
    return new KeyUsage(KeyUsage.digitalSignature | (rsa ? KeyUsage.keyEncipherment : 0));
  }

  private static ExtendedKeyUsage purposes(Set<Usage> usages) {
    return new ExtendedKeyUsage(
        usages.stream()
            .sorted()
            .map(
                usage ->
                    usage == Usage.SERVER
                        ? KeyPurposeId.id_kp_serverAuth
                        : KeyPurposeId.id_kp_clientAuth)
            .toArray(KeyPurposeId[]::new));
  }

  private static GeneralNames generalNames(List<String> names) {
    return new GeneralNames(
        names.stream()
            .distinct()
            .map(CertificateAuthority::generalName)
            .toArray(GeneralName[]::new));
  }

  private static GeneralName generalName(String name) {
    if (IPAddress.isValid(name)) {
      return new GeneralName(GeneralName.iPAddress, name);
    }
    if (!name.matches("[A-Za-z0-9*_.-]+")) {
      throw new PkiException("\"" + name + "\" is neither a host name nor an IP address");
    }
    return new GeneralName(GeneralName.dNSName, name);
  }
}
