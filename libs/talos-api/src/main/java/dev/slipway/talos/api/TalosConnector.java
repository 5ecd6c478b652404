package dev.slipway.talos.api;

import dev.slipway.pki.Credential;
import dev.slipway.pki.Tls;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.security.cert.X509Certificate;
import java.time.Duration;

/**
 * Opens clients for the nodes of one cluster. They share TLS sessions, so a later connection to a
 * node needs no signatures.
 */
public final class TalosConnector {
  private final SslContext tls;

  /**
   * For the holder of a client certificate.
   *
   * @param authority the cluster's {@code certs.os} CA
   * @param client signed by that CA for client use alone, with a role such as {@code os:admin} as
   *     its organization
   */
  public TalosConnector(X509Certificate authority, Credential client) {
    this.tls =
        TalosClient.context(
            SslContextBuilder.forClient()
                .trustManager(authority)
                .keyManager(Tls.keyManager(client)));
  }

  /** The client accepts only a node whose certificate is from the CA and names the address. */
  public TalosClient connect(String address, Duration timeout) {
    return new TalosClient(address, tls, timeout);
  }
}
