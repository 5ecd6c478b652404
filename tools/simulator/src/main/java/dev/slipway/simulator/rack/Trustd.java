package dev.slipway.simulator.rack;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Subject;
import dev.slipway.simulator.config.HostnameRules;
import dev.slipway.simulator.config.ParsedConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each running node the certificate for its API, if it can get one. */
record Trustd(RackState state, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Trustd.class);
  private static final Duration LIFETIME = Duration.ofHours(24);

  void certify(RackServer server, Instant now) {
    BootSession session = server.live().orElse(null);
    if (session == null) {
      return;
    }
    ParsedConfig config = session.config;
    ApiCertificate held = session.certificate;
    List<String> names = names(server);
    String issuer = config == null ? "" : config.pem("/machine/ca/crt");
    if (held != null
        && held.names().equals(names)
        && held.issuerPem().equals(issuer)
        && now.isBefore(held.renewAt())) {
      return;
    }
    Optional<CertificateAuthority> authority =
        config == null ? Optional.of(selfSigned()) : signerFor(server, config);
    if (authority.isEmpty()) {
      return;
    }
    try {
      Subject subject = Subject.of(server.hostname().orElse("maintenance-service.talos.dev"));
      var request = CertificateRequest.server(subject, names, KeyType.ED25519, LIFETIME);
      Credential issued = authority.get().issue(request, clock);
      Instant renewAt = now.plus(LIFETIME.dividedBy(2));
      session.certificate =
          new ApiCertificate(issued.certificatePem(), issued.keyPem(), issuer, names, renewAt);
    } catch (PkiException | IllegalArgumentException e) {
      // One node's odd name must not stop the whole rack.
      LOG.warn("{} gets no certificate for {}: {}", server.name(), names, e.getMessage());
    }
  }

  /**
   * A worker has no CA key, so it needs a running control plane that has the key and knows its
   * token.
   */
  private Optional<CertificateAuthority> signerFor(RackServer server, ParsedConfig config) {
    if (server.hostname().isEmpty()) {
      return Optional.empty();
    }
    if (config.controlPlane()) {
      return Optional.of(config.authority("/machine/ca"));
    }
    return state.servers.values().stream()
        .flatMap(other -> other.started().stream())
        .filter(
            other ->
                other.controlPlane() && other.shares(config, "/machine/ca/crt", "/machine/token"))
        .findFirst()
        .map(other -> other.authority("/machine/ca"));
  }

  private CertificateAuthority selfSigned() {
    return CertificateAuthority.create(
        Subject.organization("talos"), KeyType.ED25519, LIFETIME, clock);
  }

  private static List<String> names(RackServer server) {
    Set<String> names = new LinkedHashSet<>(server.addresses());
    server
        .hostname()
        .ifPresent(name -> names.addAll(List.of(name, HostnameRules.withoutDomain(name))));
    server.config().ifPresent(config -> names.addAll(config.strings("/machine/certSANs")));
    return List.copyOf(names);
  }
}
