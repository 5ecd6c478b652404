package dev.slipway.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.RSAPrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;

/** What can be worked out from a private key. */
public final class PrivateKeys {
  private PrivateKeys() {}

  /** Derives the public half of an Ed25519, EC or RSA key. */
  public static PublicKey publicKeyOf(PrivateKey key) {
    try {
      AsymmetricKeyParameter publicHalf = publicHalf(PrivateKeyFactory.createKey(key.getEncoded()));
      byte[] encoded =
          SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(publicHalf).getEncoded();
      return KeyFactory.getInstance(key.getAlgorithm())
          .generatePublic(new X509EncodedKeySpec(encoded));
    } catch (IOException | GeneralSecurityException e) {
      throw new PkiException("Cannot derive the public half of a " + key.getAlgorithm() + " key");
    }
  }

  private static AsymmetricKeyParameter publicHalf(AsymmetricKeyParameter key) {
    if (key instanceof Ed25519PrivateKeyParameters ed) {
      return ed.generatePublicKey();
    }
    if (key instanceof ECPrivateKeyParameters ec) {
      return new ECPublicKeyParameters(
          new FixedPointCombMultiplier().multiply(ec.getParameters().getG(), ec.getD()),
          ec.getParameters());
    }
    if (key instanceof RSAPrivateCrtKeyParameters rsa) {
      return new RSAKeyParameters(false, rsa.getModulus(), rsa.getPublicExponent());
    }
    throw unsupported();
  }

  /** Builds the JDK's own key classes, which its TLS stack needs. */
  static PrivateKey toJdk(PrivateKeyInfo info) throws IOException, GeneralSecurityException {
    ASN1ObjectIdentifier id = info.getPrivateKeyAlgorithm().getAlgorithm();
    String algorithm;
    if (id.equals(EdECObjectIdentifiers.id_Ed25519)) {
      algorithm = "Ed25519";
    } else if (id.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
      algorithm = "EC";
    } else if (id.equals(PKCSObjectIdentifiers.rsaEncryption)) {
      algorithm = "RSA";
    } else {
      throw unsupported();
    }
    return KeyFactory.getInstance(algorithm)
        .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
  }

  static String signatureAlgorithm(PrivateKey key) {
    if (key instanceof EdECPrivateKey) {
      return "Ed25519";
    }
    if (key instanceof ECPrivateKey) {
      return "SHA256withECDSA";
    }
    if (key instanceof RSAPrivateKey) {
      return "SHA256withRSA";
    }
    throw unsupported();
  }

  static PkiException unsupported() {
    return new PkiException("The key is not an Ed25519, EC or RSA key");
  }
}
