package dev.slipway.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;

/** The JDK's TLS objects, made from PEM with no file in between. */
public final class Tls {
  private static final char[] NO_PASSWORD = {};

  private Tls() {}

  /** A context that trusts only the given authorities and presents no certificate. */
  public static SSLContext context(String authoritiesPem) {
    return context(new KeyManager[0], authoritiesPem);
  }

  /** A context for either side of mutual TLS. */
  public static SSLContext context(String authoritiesPem, Credential own) {
    return context(new KeyManager[] {keyManager(own)}, authoritiesPem);
  }

  private static SSLContext context(KeyManager[] own, String authoritiesPem) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(own, new TrustManager[] {trustManager(authoritiesPem)}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new PkiException("Cannot set up TLS", e);
    }
  }

  /** Presents the given certificate. */
  public static X509ExtendedKeyManager keyManager(Credential own) {
    try {
      KeyStore store = emptyStore();
      store.setKeyEntry("own", own.key(), NO_PASSWORD, new X509Certificate[] {own.certificate()});
      KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
      factory.init(store, NO_PASSWORD);
      return (X509ExtendedKeyManager) factory.getKeyManagers()[0];
    } catch (IOException | GeneralSecurityException e) {
      throw new PkiException("Cannot use " + own + " for TLS", e);
    }
  }

  /** Trusts the given authorities and no others. */
  public static X509ExtendedTrustManager trustManager(String authoritiesPem) {
    List<X509Certificate> authorities = Pem.readCertificates(authoritiesPem);
    try {
      KeyStore store = emptyStore();
      for (int i = 0; i < authorities.size(); i++) {
        store.setCertificateEntry("authority-" + i, authorities.get(i));
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (IOException | GeneralSecurityException e) {
      throw new PkiException("Cannot use the certificate authorities for TLS", e);
    }
  }

  /** The store never leaves memory, so it is JKS: PKCS12 spends 10,000 hash rounds on each key. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
