package dev.slipway.pools.probe;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * TLS for probes. It takes any certificate: a probe sends no secret, and an expired certificate
 * must not have a pool's members wiped.
 *
 * <p>BoringSSL makes a handshake several times as fast as the JDK, but knows fewer algorithms. It
 * refuses an Ed25519 certificate, for example. So only the JDK's handshake can fail a member.
 */
final class ProbeTls {
  private static final Duration JDK_KEPT_FOR = Duration.ofMinutes(5);

  private record Flavour(SslProvider provider, boolean http2) {}

  private final Map<Flavour, SslContext> contexts = new ConcurrentHashMap<>();
  private final Cache<InetSocketAddress, Boolean> needJdk =
      Caffeine.newBuilder().expireAfterWrite(JDK_KEPT_FOR).executor(Runnable::run).build();

  SslHandler handler(ProbeRequest probe, ByteBufAllocator buffers) {
    boolean fast = OpenSsl.isAvailable() && needJdk.getIfPresent(probe.endpoint()) == null;
    Flavour flavour =
        new Flavour(
            fast ? SslProvider.OPENSSL_REFCNT : SslProvider.JDK,
            probe.type() == PoolHealthCheck.Type.HTTP2);
    // Sessions are kept by the address, since all members have the same host name.
    SslHandler handler =
        contexts
            .computeIfAbsent(flavour, ProbeTls::contextOf)
            .newHandler(buffers, probe.address(), probe.endpoint().getPort());
    SSLParameters parameters = handler.engine().getSSLParameters();
    parameters.setServerNames(serverNames(probe));
    handler.engine().setSSLParameters(parameters);
    // The probe's own timeout covers the handshake.
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  /** Whether a failed probe ended in BoringSSL's handshake. Its next ones are then the JDK's. */
  boolean changesOver(ProbeRequest probe, @Nullable SslHandler used) {
    boolean changes =
        used != null
            && used.engine() instanceof ReferenceCountedOpenSslEngine
            && !used.handshakeFuture().isSuccess();
    if (changes) {
      needJdk.put(probe.endpoint(), true);
    }
    return changes;
  }

  private static SslContext contextOf(Flavour flavour) {
    SslContextBuilder tls =
        SslContextBuilder.forClient()
            .sslProvider(flavour.provider())
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .endpointIdentificationAlgorithm(null);
    if (flavour.provider() == SslProvider.JDK) {
      // Netty would offer fewer ciphers than the JDK has.
      tls.ciphers(null, IdentityCipherSuiteFilter.INSTANCE_DEFAULTING_TO_SUPPORTED_CIPHERS);
    } else {
      // One key share, and no post-quantum one: a probe has nothing to hide.
      tls.option(OpenSslContextOption.GROUPS, new String[] {"X25519", "P-256", "P-384"})
          .option(OpenSslContextOption.USE_TASKS, false);
    }
    if (flavour.http2()) {
      tls.applicationProtocolConfig(
          new ApplicationProtocolConfig(
              ApplicationProtocolConfig.Protocol.ALPN,
              ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
              ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
              ApplicationProtocolNames.HTTP_2,
              ApplicationProtocolNames.HTTP_1_1));
    }
    try {
      return tls.build();
    } catch (SSLException e) {
      throw new IllegalStateException("This Java runtime has no TLS", e);
    }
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
