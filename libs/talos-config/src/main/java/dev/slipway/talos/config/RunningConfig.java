package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Json;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.credentials.SecretsBundle.Part;
import java.io.StringReader;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A config that another tool has made, as Talos would write it. Comments, empty values and the
 * order of keys are gone, so it can be compared with one that Slipway renders.
 */
public final class RunningConfig {
  /** Where a config has each part of its bundle. */
  private static final Map<Part, String> PARTS =
      new EnumMap<>(
          Map.ofEntries(
              Map.entry(Part.CLUSTER_ID, "/cluster/id"),
              Map.entry(Part.CLUSTER_SECRET, "/cluster/secret"),
              Map.entry(Part.BOOTSTRAP_TOKEN, "/cluster/token"),
              Map.entry(Part.SECRETBOX_SECRET, "/cluster/secretboxEncryptionSecret"),
              Map.entry(Part.TRUSTD_TOKEN, "/machine/token"),
              Map.entry(Part.ETCD_CERTIFICATE, "/cluster/etcd/ca/crt"),
              Map.entry(Part.ETCD_KEY, "/cluster/etcd/ca/key"),
              Map.entry(Part.KUBERNETES_CERTIFICATE, "/cluster/ca/crt"),
              Map.entry(Part.KUBERNETES_KEY, "/cluster/ca/key"),
              Map.entry(Part.AGGREGATOR_CERTIFICATE, "/cluster/aggregatorCA/crt"),
              Map.entry(Part.AGGREGATOR_KEY, "/cluster/aggregatorCA/key"),
              Map.entry(Part.SERVICE_ACCOUNT_KEY, "/cluster/serviceAccount/key"),
              Map.entry(Part.OS_CERTIFICATE, "/machine/ca/crt"),
              Map.entry(Part.OS_KEY, "/machine/ca/key")));

  private static final int HTTPS_PORT = 443;

  private final Map<String, JsonNode> documents;
  private final String yaml;

  private RunningConfig(List<ConfigDocument> read) {
    this.yaml = new CachingYamlWriter().of(read);
    this.documents = ConfigDiff.documentsOf(yaml);
  }

  /** It throws {@link InvalidConfig}, whose message begins with {@code subject}. */
  public static RunningConfig read(String text, TalosRelease release, String subject) {
    return DocumentFault.attributeTo(
        subject,
        () -> {
          ConfigSchema schema = ConfigSchema.of(release);
          List<JsonNode> values = StrategicPatches.parse(text);
          List<Node> spelt = compose(text);
          List<ConfigDocument> read = new ArrayList<>();
          for (int index = 0; index < values.size(); index++) {
            JsonNode value = values.get(index);
            Node spelling = spelt.size() == values.size() ? spelt.get(index) : null;
            read.add(
                ConfigDocument.read(
                    asTalosReads(value, spelling, ConfigDocument.typeOf(value, schema)), schema));
          }
          RunningConfig config = new RunningConfig(read);
          if (config.documents.size() != read.size()) {
            throw new DocumentFault("has two documents of one kind and name");
          }
          if (config.text("/machine/type").isEmpty()) {
            throw new DocumentFault("has no /machine/type, so it is not a node's whole config");
          }
          return config;
        });
  }

  public String yaml() {
    return yaml;
  }

  /** As {@link ConfigDiff#documentsOf} gives them. They are not to be changed. */
  public Map<String, JsonNode> documents() {
    return documents;
  }

  /** The text of a setting, by its path in a v1alpha1 document; empty if there is none. */
  public String text(String path) {
    return settings().at(path).asText("");
  }

  public MachineSpec.Role role() {
    return Set.of("controlplane", "init").contains(text("/machine/type"))
        ? MachineSpec.Role.CONTROLPLANE
        : MachineSpec.Role.WORKER;
  }

  /** The paths at which it has other keys or tokens than the bundle. */
  public List<String> pathsNotFrom(SecretsBundle bundle) {
    return PARTS.entrySet().stream()
        .filter(part -> !Set.of("", bundle.get(part.getKey())).contains(text(part.getValue())))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Empty if it names none that a Cluster could have. */
  public Optional<ClusterSpec.Endpoint> endpoint() {
    try {
      URI url = new URI(text("/cluster/controlPlane/endpoint"));
      return Optional.ofNullable(url.getHost())
          .map(
              host ->
                  new ClusterSpec.Endpoint(
                      host.replaceAll("[\\[\\]]", ""),
                      url.getPort() < 0 ? HTTPS_PORT : url.getPort(),
                      null));
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  /** With Talos' defaults for what it leaves out. */
  public ClusterSpec.Network network() {
    String domain = text("/cluster/network/dnsDomain");
    return new ClusterSpec.Network(
        domain.isEmpty() ? "cluster.local" : domain,
        subnets("podSubnets", "10.244.0.0/16"),
        subnets("serviceSubnets", "10.96.0.0/12"));
  }

  /** Whether the address is one that moves between the control planes. */
  public boolean isVip(String address) {
    return Stream.concat(
            settings().at("/machine/network/interfaces").findValues("vip").stream()
                .map(vip -> vip.path("ip")),
            documents.values().stream()
                .filter(document -> document.path("kind").asText().endsWith("VIPConfig"))
                .map(document -> document.path("name")))
        .anyMatch(
            vip ->
                NetworkAddresses.canonical(vip.asText())
                    .equals(NetworkAddresses.canonical(address)));
  }

  /** The hostname that it sets; empty if it leaves that to DHCP or to Talos. */
  public String hostname() {
    return documents
        .getOrDefault("HostnameConfig", Json.object())
        .path("hostname")
        .asText(text("/machine/network/hostname"));
  }

  @Override
  public String toString() {
    return "RunningConfig" + documents.keySet();
  }

  private JsonNode settings() {
    return MovedSettings.asV1alpha1(documents.values());
  }

  private List<String> subnets(String key, String fallback) {
    List<String> given =
        settings().at("/cluster/network/" + key).valueStream().map(JsonNode::asText).toList();
    return given.isEmpty() ? List.of(fallback) : given;
  }

  private static List<Node> compose(String text) {
    try {
      return StreamSupport.stream(
              new Yaml().composeAll(new StringReader(text)).spliterator(), false)
          .filter(document -> !document.getTag().equals(Tag.NULL))
          .toList();
    } catch (YAMLException e) {
      return List.of(); // JSON with tabs, in which text has its quotes.
    }
  }

  /**
   * Slipway reads YAML as kubectl does, for which {@code on} is true and {@code 1.10} is 1.1. Where
   * Talos expects text it keeps the spelling, and a node must not lose that with its next change.
   */
  private static JsonNode asTalosReads(JsonNode value, @Nullable Node spelling, ValueType type) {
    ValueType bare = type.bare();
    if (spelling instanceof ScalarNode scalar && (value.isBoolean() || value.isNumber())) {
      boolean word =
          value.isBoolean()
              && bare != ValueType.Plain.BOOL
              && !scalar.getValue().equalsIgnoreCase(value.asText());
      return word || bare == ValueType.Plain.TEXT ? TextNode.valueOf(scalar.getValue()) : value;
    }
    if (spelling instanceof SequenceNode list && value instanceof ArrayNode items) {
      ValueType item = bare instanceof ValueType.ListOf of ? of.item() : ValueType.Plain.ANY;
      ArrayNode read = items.arrayNode();
      items.forEach(each -> read.add(asTalosReads(each, list.getValue().get(read.size()), item)));
      return read;
    }
    if (spelling instanceof MappingNode mapping && value.isObject()) {
      ObjectNode read = StrategicMerge.copy(value);
      mapping
          .getValue()
          .forEach(
              entry -> {
                if (entry.getKeyNode() instanceof ScalarNode key && value.has(key.getValue())) {
                  String name = key.getValue();
                  read.set(
                      name,
                      asTalosReads(value.path(name), entry.getValueNode(), typeAt(bare, name)));
                }
              });
      return read;
    }
    return value;
  }

  private static ValueType typeAt(ValueType mapping, String name) {
    if (mapping instanceof ValueType.Section section) {
      return Optional.ofNullable(section.keys().get(name))
          .map(ValueType.Key::type)
          .orElse(ValueType.Plain.ANY);
    }
    return mapping instanceof ValueType.MapOf map ? map.value() : ValueType.Plain.ANY;
  }
}
