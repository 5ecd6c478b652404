package dev.slipway.talos.credentials;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import java.time.Clock;
import java.time.Duration;

/**
 * Copies of the {@link ClientFiles} with a new key, and a certificate that names its holder. Each
 * throws {@link IllegalArgumentException} for a file that is not of this bundle, without quoting
 * it.
 */
public record PersonalFiles(SecretsBundle bundle, String holder, Duration lifetime, Clock clock) {

  public String kubeconfig(String original, String group) {
    JsonNode file = SecretsBundle.firstDocument(original, "the file");
    requireAuthority(
        file.at("/clusters/0/cluster/certificate-authority-data"),
        SecretsBundle.Part.KUBERNETES_CERTIFICATE);
    replace(
        file.at("/users/0/user"),
        "client-certificate-data",
        "client-key-data",
        issue(bundle.kubernetes(), group, KeyType.P256));
    return YamlWriter.write(file);
  }

  public String talosconfig(String original) {
    JsonNode file = SecretsBundle.firstDocument(original, "the file");
    JsonNode context = file.path("contexts").path(file.path("context").asText());
    requireAuthority(context.path("ca"), SecretsBundle.Part.OS_CERTIFICATE);
    replace(context, "crt", "key", issue(bundle.os(), "os:admin", KeyType.ED25519));
    return YamlWriter.write(file);
  }

  private Credential issue(CertificateAuthority authority, String group, KeyType type) {
    return authority.issue(
        CertificateRequest.client(Subject.of(holder, group), type, lifetime), clock);
  }

  private void requireAuthority(JsonNode given, SecretsBundle.Part part) {
    if (!given.asText().equals(bundle.get(part))) {
      throw new IllegalArgumentException("the file does not name the bundle's authority");
    }
  }

  private static void replace(
      JsonNode entry, String certificateField, String keyField, Credential credential) {
    if (!(entry instanceof ObjectNode fields)) {
      throw new IllegalArgumentException("the file has no user");
    }
    fields
        .put(certificateField, EncodedPem.encode(credential.certificatePem()))
        .put(keyField, EncodedPem.encode(credential.keyPem()));
  }
}
