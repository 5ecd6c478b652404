package dev.slipway.talos.credentials;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Subject;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * An administrator's talosconfig and kubeconfig. Each keeps the certificate of its previous version
 * until half of that one's life is over.
 */
public final class ClientFiles {
  private static final Duration LIFETIME = Duration.ofDays(365);
  private static final Duration RENEW_BEFORE = LIFETIME.dividedBy(2);
  private static final CertificateRequest TALOS_ADMIN =
      CertificateRequest.client(Subject.organization("os:admin"), KeyType.ED25519, LIFETIME);
  private static final CertificateRequest KUBERNETES_ADMIN =
      CertificateRequest.client(Subject.of("admin", "system:masters"), KeyType.P256, LIFETIME);

  private ClientFiles() {}

  /** The default node is one control plane, since many of talosctl's commands take only one. */
  public static String talosconfig(
      String cluster,
      SecretsBundle bundle,
      List<String> controlPlanes,
      Optional<String> previous,
      Clock clock) {
    Credential admin =
        reusable(previous, "/contexts/" + cluster, "crt", "key", bundle.os(), clock)
            .orElseGet(() -> talosAdmin(bundle, clock));
    ObjectNode file = Json.object().put("context", cluster);
    ObjectNode context = file.putObject("contexts").putObject(cluster);
    context.set("endpoints", Json.tree(controlPlanes));
    context.set("nodes", Json.tree(controlPlanes.stream().limit(1).toList()));
    context
        .put("ca", bundle.get(SecretsBundle.Part.OS_CERTIFICATE))
        .put("crt", EncodedPem.encode(admin.certificatePem()))
        .put("key", EncodedPem.encode(admin.keyPem()));
    return YamlWriter.write(file);
  }

  public static String kubeconfig(
      String cluster, SecretsBundle bundle, String server, Optional<String> previous, Clock clock) {
    Credential admin =
        reusable(
                previous,
                "/users/0/user",
                "client-certificate-data",
                "client-key-data",
                bundle.kubernetes(),
                clock)
            .orElseGet(() -> bundle.kubernetes().issue(KUBERNETES_ADMIN, clock));
    String user = "admin@" + cluster;
    ObjectNode file = Json.object().put("apiVersion", "v1").put("kind", "Config");
    file.putArray("clusters")
        .addObject()
        .put("name", cluster)
        .putObject("cluster")
        .put("server", server)
        .put("certificate-authority-data", bundle.get(SecretsBundle.Part.KUBERNETES_CERTIFICATE));
    file.putArray("users")
        .addObject()
        .put("name", user)
        .putObject("user")
        .put("client-certificate-data", EncodedPem.encode(admin.certificatePem()))
        .put("client-key-data", EncodedPem.encode(admin.keyPem()));
    file.putArray("contexts")
        .addObject()
        .put("name", user)
        .putObject("context")
        .put("cluster", cluster)
        .put("namespace", "default")
        .put("user", user);
    return YamlWriter.write(file.put("current-context", user));
  }

  /** A new certificate for the Talos API. */
  public static Credential talosAdmin(SecretsBundle bundle, Clock clock) {
    return bundle.os().issue(TALOS_ADMIN, clock);
  }

  private static Optional<Credential> reusable(
      Optional<String> file,
      String pointer,
      String certificateField,
      String keyField,
      CertificateAuthority authority,
      Clock clock) {
    try {
      JsonNode entry = SecretsBundle.firstDocument(file.orElse("{}"), "it").at(pointer);
      Credential found =
          Credential.fromPem(
              EncodedPem.decode(entry.path(certificateField).asText()),
              EncodedPem.decode(entry.path(keyField).asText()));
      found.certificate().verify(authority.credential().certificate().getPublicKey());
      return Optional.of(found)
          .filter(unused -> clock.instant().plus(RENEW_BEFORE).isBefore(found.expiresAt()));
    } catch (PkiException | IllegalArgumentException | GeneralSecurityException e) {
      return Optional.empty(); // Missing, damaged or from another CA: a new one takes its place.
    }
  }
}
