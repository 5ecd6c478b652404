package dev.slipway.pki;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.RSAPrivateKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Reads and writes certificates and keys as PEM text. */
public final class Pem {
  private static final String CERTIFICATE = "CERTIFICATE";
  private static final String PKCS8 = "PRIVATE KEY";
  private static final String SEC1 = "EC PRIVATE KEY";
  private static final String PKCS1 = "RSA PRIVATE KEY";
  private static final String TALOS_ED25519 = "ED25519 PRIVATE KEY";

  private Pem() {}

  /** Reads the first certificate. */
  public static X509Certificate readCertificate(String pem) {
    return readCertificates(pem).get(0);
  }

  /** Reads every certificate, of which there must be at least one. */
  public static List<X509Certificate> readCertificates(String pem) {
    List<X509Certificate> certificates =
        blocks(pem).stream()
            .filter(block -> block.getType().equals(CERTIFICATE))
            .map(block -> parseCertificate(block.getContent()))
            .toList();
    if (certificates.isEmpty()) {
      throw new PkiException("The PEM text holds no CERTIFICATE block");
    }
    return certificates;
  }

  /** Reads the first private key: PKCS#8 (also under Talos' Ed25519 label), SEC1 or PKCS#1. */
  public static PrivateKey readPrivateKey(String pem) {
    PemObject block =
        blocks(pem).stream()
            .filter(candidate -> candidate.getType().endsWith(PKCS8))
            .findFirst()
            .orElseThrow(() -> new PkiException("The PEM text holds no PRIVATE KEY block"));
    try {
      return PrivateKeys.toJdk(privateKeyInfo(block));
    } catch (PkiException e) {
      throw e;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      // The parser's own message may quote the bytes, so it is left out.
      throw new PkiException("The " + block.getType() + " block is not a valid key");
    }
  }

  /** Writes a certificate. */
  public static String write(X509Certificate certificate) {
    try {
      return block(CERTIFICATE, certificate.getEncoded());
    } catch (CertificateException e) {
      throw new PkiException("Cannot encode the certificate", e);
    }
  }

  /** Writes a public key. */
  public static String write(PublicKey key) {
    return block("PUBLIC KEY", key.getEncoded());
  }

  /**
   * Writes a key as Talos does: {@code EC PRIVATE KEY} (SEC1), {@code RSA PRIVATE KEY} (PKCS#1) or
   * {@code ED25519 PRIVATE KEY} (PKCS#8).
   */
  public static String write(PrivateKey key) {
    try {
      PrivateKeyInfo info = PrivateKeyInfo.getInstance(key.getEncoded());
      if (key instanceof EdECPrivateKey) {
        return block(TALOS_ED25519, key.getEncoded());
      }
      if (key instanceof RSAPrivateKey) {
        return block(PKCS1, info.parsePrivateKey().toASN1Primitive().getEncoded());
      }
      if (key instanceof ECPrivateKey ec) {
        return block(
            SEC1,
            new org.bouncycastle.asn1.sec.ECPrivateKey(
                    ec.getParams().getOrder().bitLength(),
                    ec.getS(),
                    SubjectPublicKeyInfo.getInstance(PrivateKeys.publicKeyOf(key).getEncoded())
                        .getPublicKeyData(),
                    info.getPrivateKeyAlgorithm().getParameters())
                .getEncoded());
      }
      throw PrivateKeys.unsupported();
    } catch (IOException e) {
      throw new PkiException("Cannot encode the " + key.getAlgorithm() + " key");
    }
  }

  /** Writes a key as plain {@code PRIVATE KEY}, the form that Netty and Vert.x read. */
  public static String writePkcs8(PrivateKey key) {
    return block(PKCS8, key.getEncoded());
  }

  static X509Certificate parseCertificate(byte[] der) {
    try {
      // The JDK refuses an empty issuer, which is what Talos gives its aggregator CA.
      CertificateFactory factory =
          Certificate.getInstance(der).getIssuer().getRDNs().length == 0
              ? CertificateFactory.getInstance("X.509", Lenient.PROVIDER)
              : CertificateFactory.getInstance("X.509");
      return (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(der));
    } catch (CertificateException | RuntimeException e) {
      throw new PkiException("The CERTIFICATE block is not a valid X.509 certificate", e);
    }
  }

  private static PrivateKeyInfo privateKeyInfo(PemObject block) throws IOException {
    byte[] der = block.getContent();
    return switch (block.getType()) {
      case PKCS8, TALOS_ED25519 -> PrivateKeyInfo.getInstance(der);
      case PKCS1 ->
          new PrivateKeyInfo(
              new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
              org.bouncycastle.asn1.pkcs.RSAPrivateKey.getInstance(der));
      case SEC1 -> {
        var key = org.bouncycastle.asn1.sec.ECPrivateKey.getInstance(der);
        yield new PrivateKeyInfo(
            new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, key.getParametersObject()),
            key);
      }
      default -> throw new PkiException("A block of type " + block.getType() + " cannot be read");
    };
  }

  private static List<PemObject> blocks(String pem) {
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(pem))) {
      for (PemObject next = reader.readPemObject(); next != null; next = reader.readPemObject()) {
        blocks.add(next);
      }
      return blocks;
    } catch (IOException | RuntimeException e) {
      throw new PkiException("The text is not valid PEM");
    }
  }

  private static String block(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  /** Loaded on first use, since the provider takes a noticeable time to start. */
  private static final class Lenient {
    static final BouncyCastleProvider PROVIDER = new BouncyCastleProvider();
  }
}
