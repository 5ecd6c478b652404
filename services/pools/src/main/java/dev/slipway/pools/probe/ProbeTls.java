package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * TLS for probes. It takes any certificate: a probe sends no secret, and an expired certificate
 * must not have a pool's members wiped.
 */
final class ProbeTls {
  private final SSLContext context;

  ProbeTls() {
    try {
      context = SSLContext.getInstance("TLS");
      context.init(null, InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java runtime has no TLS", e);
    }
  }

  SslHandler handler(ProbeRequest probe) {
    // Sessions are kept by the address, since all members have the same host name.
    SSLEngine engine = context.createSSLEngine(probe.address(), probe.endpoint().getPort());
    engine.setUseClientMode(true);
    SSLParameters parameters = new SSLParameters();
    parameters.setServerNames(serverNames(probe));
    if (probe.type() == PoolHealthCheck.Type.HTTP2) {
      parameters.setApplicationProtocols(
          new String[] {ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1});
    }
    engine.setSSLParameters(parameters);
    SslHandler handler = new SslHandler(engine);
    // The probe's own timeout covers the handshake.
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  private static List<SNIServerName> serverNames(ProbeRequest probe) {
    String authority = probe.authority();
    int port = authority.indexOf(':');
    String name = port < 0 ? authority : authority.substring(0, port);
    if (name.startsWith("[") || NetUtil.isValidIpV4Address(name)) {
      return List.of();
    }
    try {
      return List.of(new SNIHostName(name));
    } catch (IllegalArgumentException notADnsName) {
      return List.of();
    }
  }
}
