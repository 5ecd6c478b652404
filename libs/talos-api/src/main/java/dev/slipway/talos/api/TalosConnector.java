package dev.slipway.talos.api;

import dev.slipway.pki.Credential;
import dev.slipway.pki.Tls;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.time.Duration;

/**
 * Opens clients for the nodes of one cluster. They share TLS sessions, so a later connection to a
 * node needs no signatures.
 */
public final class TalosConnector {
  private final SslContext tls;

  public TalosConnector(TalosCredentials credentials) {
    this.tls =
        TalosClient.context(
            SslContextBuilder.forClient()
                .trustManager(credentials.authority())
                .keyManager(
                    Tls.keyManager(new Credential(credentials.certificate(), credentials.key()))));
  }

  /** The client accepts only a node whose certificate is from the CA and names the address. */
  public TalosClient connect(String address, Duration timeout) {
    return new TalosClient(address, tls, timeout);
  }
}
