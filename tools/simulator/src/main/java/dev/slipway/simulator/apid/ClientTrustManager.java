package dev.slipway.simulator.apid;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Accepts a client as Talos does: its certificate is from the CA, and for client use alone. */
record ClientTrustManager(X509TrustManager authorities) implements X509TrustManager {
  private static final List<String> CLIENT_USE_ALONE = List.of("1.3.6.1.5.5.7.3.2");

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    authorities.checkClientTrusted(chain, authType);
    if (!CLIENT_USE_ALONE.equals(chain[0].getExtendedKeyUsage())) {
      throw new CertificateException("The certificate is not for client use alone");
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    authorities.checkServerTrusted(chain, authType);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return authorities.getAcceptedIssuers();
  }
}
