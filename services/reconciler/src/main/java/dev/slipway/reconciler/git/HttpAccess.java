package dev.slipway.reconciler.git;

import dev.slipway.helm.chart.Login;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.pki.Tls;
import java.io.IOException;
import java.net.Proxy;
import java.net.URL;
import java.security.GeneralSecurityException;
import javax.net.ssl.TrustManager;
import org.eclipse.jgit.transport.CredentialItem;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.UsernamePasswordCredentialsProvider;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.JDKHttpConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Gives a fetch over HTTP its password and the authorities that it trusts. */
final class HttpAccess {
  private HttpAccess() {}

  static void configure(TransportHttp transport, Login login) {
    if (!login.username().isEmpty()) {
      transport.setCredentialsProvider(new ForOneHost(login, transport.getURI()));
    }
    if (!login.authority().isEmpty()) {
      transport.setHttpConnectionFactory(new Trusting(Tls.trustManager(login.authority())));
    }
  }

  /** A redirect must not lead the password to another host, or out of TLS. */
  private static final class ForOneHost extends UsernamePasswordCredentialsProvider {
    private final URIish server;

    ForOneHost(Login account, URIish server) {
      super(account.username(), account.password());
      this.server = server;
    }

    @Override
    public boolean get(URIish asking, CredentialItem... items) {
      return server.getHost().equalsIgnoreCase(asking.getHost())
          && !NetworkAddresses.isClearText(asking.toString())
          && super.get(asking, items);
    }
  }

  private static final class Trusting extends JDKHttpConnectionFactory {
    private final TrustManager trust;

    Trusting(TrustManager trust) {
      this.trust = trust;
    }

    @Override
    public HttpConnection create(URL url, @Nullable Proxy proxy) throws IOException {
      HttpConnection connection = super.create(url, proxy);
      if (url.getProtocol().equals("https")) {
        try {
          connection.configure(null, new TrustManager[] {trust}, null);
        } catch (GeneralSecurityException e) {
          throw new IOException("TLS cannot be set up", e);
        }
      }
      return connection;
    }
  }
}
