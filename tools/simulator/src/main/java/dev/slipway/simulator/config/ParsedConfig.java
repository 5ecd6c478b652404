package dev.slipway.simulator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.talos.config.MovedSettings;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed Talos machine config. Two are equal when their texts are. */
public final class ParsedConfig {
  private final String text;
  private final JsonNode main;
  private final List<JsonNode> documents;

  private ParsedConfig(String text, JsonNode main, List<JsonNode> documents) {
    this.text = text;
    this.main = main;
    this.documents = documents;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ParsedConfig parse(String text) {
    List<JsonNode> documents;
    try {
      documents = Documents.read(text).stream().map(Document::content).toList();
    } catch (UnreadableText e) {
      throw new BadConfigException("the config is not YAML");
    }
    if (documents.stream()
        .noneMatch(document -> !document.has("kind") && document.has("machine"))) {
      throw new BadConfigException("the config has no v1alpha1 document");
    }
    return new ParsedConfig(text, MovedSettings.asV1alpha1(documents), documents);
  }

  @JsonValue
  public String text() {
    return text;
  }

  /** Returns a setting by its JSON pointer in a v1alpha1 document, or a missing node. */
  public JsonNode at(String pointer) {
    return main.at(pointer);
  }

  /** Returns the text at a pointer, or the fallback where Talos would see none. */
  public String string(String pointer, String fallback) {
    String value = at(pointer).asText("");
    return value.isEmpty() ? fallback : value;
  }

  public List<String> strings(String pointer) {
    return at(pointer).valueStream().map(JsonNode::asText).toList();
  }

  public Map<String, String> map(String pointer) {
    Map<String, String> values = new TreeMap<>();
    at(pointer)
        .properties()
        .forEach(entry -> values.put(entry.getKey(), entry.getValue().asText("")));
    return values;
  }

  /** Returns the PEM that the field holds as base64; empty if the field is. */
  public String pem(String pointer) {
    try {
      return new String(Base64.getMimeDecoder().decode(string(pointer, "")), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new BadConfigException(pointer + " is not base64");
    }
  }

  /** Returns the CA whose {@code crt} and {@code key} are under the pointer. */
  public CertificateAuthority authority(String pointer) {
    return CertificateAuthority.fromPem(pem(pointer + "/crt"), pem(pointer + "/key"));
  }

  /** Returns the CAs whose clients the node's API accepts. */
  public String acceptedAuthorities() {
    StringBuilder all = new StringBuilder(pem("/machine/ca/crt"));
    for (int i = 0; i < at("/machine/acceptedCAs").size(); i++) {
      all.append('\n').append(pem("/machine/acceptedCAs/" + i + "/crt"));
    }
    return all.toString();
  }

  public boolean controlPlane() {
    return Set.of("controlplane", "init").contains(string("/machine/type", ""));
  }

  public String clusterName() {
    return string("/cluster/clusterName", "talos-default");
  }

  public String endpoint() {
    return string("/cluster/controlPlane/endpoint", "");
  }

  public List<String> podSubnets() {
    List<String> subnets = strings("/cluster/network/podSubnets");
    return subnets.isEmpty() ? List.of("10.244.0.0/16") : subnets;
  }

  public List<String> serviceSubnets() {
    List<String> subnets = strings("/cluster/network/serviceSubnets");
    return subnets.isEmpty() ? List.of("10.96.0.0/12") : subnets;
  }

  /** Returns the tag of the image at a pointer, such as {@code v1.34.3}. */
  public Optional<String> imageTag(String pointer) {
    String image = string(pointer, "").split("@", -1)[0];
    int colon = image.lastIndexOf(':');
    return colon > image.lastIndexOf('/')
        ? Optional.of(image.substring(colon + 1))
        : Optional.empty();
  }

  /**
   * Returns whether a kubelet with this config would find, trust and be let into the other's
   * cluster.
   */
  public boolean joinsKubernetesOf(ParsedConfig controlPlane) {
    return shares(
        controlPlane, "/cluster/controlPlane/endpoint", "/cluster/ca/crt", "/cluster/token");
  }

  public boolean shares(ParsedConfig other, String... pointers) {
    return Stream.of(pointers).allMatch(pointer -> at(pointer).equals(other.at(pointer)));
  }

  /** Returns whether etcd's data is on a partition of its own, and not on EPHEMERAL. */
  public boolean hasEtcdPartition() {
    return documents.stream()
        .anyMatch(
            document ->
                document.path("kind").asText().equals("VolumeConfig")
                    && document.path("name").asText().equals("ETCD")
                    && document.has("provisioning"));
  }

  List<JsonNode> documents() {
    return documents;
  }

  JsonNode document(String kind) {
    return documents(kind).findFirst().orElse(MissingNode.getInstance());
  }

  Stream<JsonNode> documents(String kind) {
    return documents.stream().filter(document -> document.path("kind").asText().equals(kind));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ParsedConfig config && text.equals(config.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return "MachineConfig[" + clusterName() + "]";
  }
}
