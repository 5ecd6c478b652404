package dev.slipway.simulator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;

/** The kubeconfig that a control plane hands out. */
public final class AdminKubeconfig {
  private static final Duration LIFETIME = Duration.ofDays(365);

  private AdminKubeconfig() {}

  /** Issues a new admin certificate, and returns it in a kubeconfig for the cluster's endpoint. */
  public static String of(ParsedConfig config, Clock clock) {
    CertificateAuthority authority = config.authority("/cluster/ca");
    Credential admin =
        authority.issue(
            CertificateRequest.client(
                Subject.of("admin", "system:masters"), KeyType.P256, LIFETIME),
            clock);
    String cluster = config.clusterName();
    String user = "admin@" + cluster;
    YAMLMapper yaml = new YAMLMapper();
    ObjectNode root = yaml.createObjectNode().put("apiVersion", "v1").put("kind", "Config");
    root.putArray("clusters")
        .addObject()
        .put("name", cluster)
        .putObject("cluster")
        .put("server", config.endpoint())
        .put("certificate-authority-data", base64(authority.certificatePem()));
    root.putArray("users")
        .addObject()
        .put("name", user)
        .putObject("user")
        .put("client-certificate-data", base64(admin.certificatePem()))
        .put("client-key-data", base64(admin.keyPem()));
    root.putArray("contexts")
        .addObject()
        .put("name", user)
        .putObject("context")
        .put("cluster", cluster)
        .put("namespace", "default")
        .put("user", user);
    root.put("current-context", user);
    try {
      return yaml.writeValueAsString(root);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("Cannot write a kubeconfig", e);
    }
  }

  private static String base64(String pem) {
    return Base64.getEncoder().encodeToString(pem.getBytes(UTF_8));
  }
}
