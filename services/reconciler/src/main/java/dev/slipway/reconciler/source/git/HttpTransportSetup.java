package dev.slipway.reconciler.source.git;

import dev.slipway.helm.chart.Login;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.reconciler.source.HttpClients;
import java.net.Proxy;
import java.net.URL;
import java.net.http.HttpClient;
import org.eclipse.jgit.transport.CredentialItem;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.UsernamePasswordCredentialsProvider;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.HttpConnectionFactory;

/** Gives a fetch over HTTP its connections, its password and the authorities that it trusts. */
final class HttpTransportSetup {
  private HttpTransportSetup() {}

  static void configure(TransportHttp transport, Login login, FetchMeter meter) {
    if (!login.username().isEmpty()) {
      transport.setCredentialsProvider(new ForOneHost(login, transport.getURI()));
    }
    HttpClient client = HttpClients.of(transport.getURI().getHost(), login.authority());
    transport.setHttpConnectionFactory(
        new HttpConnectionFactory() {
          @Override
          public HttpConnection create(URL url) {
            return new MeteredHttpConnection(client, url, meter);
          }

          /** The client asks the JVM's proxy selector itself. */
          @Override
          public HttpConnection create(URL url, Proxy proxy) {
            return create(url);
          }
        });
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
}
