package dev.slipway.talos.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.DocumentRules;
import dev.slipway.talos.config.MovedSettings;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A machine config, parsed for comparing. It holds keys, so nothing but its paths is ever shown.
 */
public final class NodeConfig {
  public static final String INSTALLER = "/machine/install/image";
  public static final String KUBELET = "/machine/kubelet/image";
  public static final String API_SERVER = "/cluster/apiServer/image";

  private static final Set<String> LINK_KINDS =
      Set.of("LinkConfig", "BondConfig", "BridgeConfig", "VLANConfig");

  /** A change takes a Machine through many runs, each of which reads the same two configs. */
  private static final LoadingCache<String, Map<String, JsonNode>> PARSED =
      briefly().build(ConfigDiff::documentsOf);

  private static final Cache<List<String>, NodeConfig> NAMED = briefly().build();

  private final String yaml;

  private final Map<String, JsonNode> documents;
  private final JsonNode settings;

  public NodeConfig(String yaml) {
    this.yaml = yaml;
    this.documents = PARSED.get(yaml);
    this.settings = MovedSettings.asV1alpha1(documents.values());
  }

  private static Caffeine<Object, Object> briefly() {
    return Caffeine.newBuilder().maximumSize(256).expireAfterAccess(Duration.ofMinutes(1));
  }

  public String yaml() {
    return yaml;
  }

  public String digest() {
    return Digests.of(documents);
  }

  /** The text of a setting, by its path in a v1alpha1 document; empty if there is none. */
  public String text(String path) {
    return settings.at(path).asText("");
  }

  /** Where this config has the setting that a v1alpha1 document has at that path. */
  public String pathOf(String path) {
    return MovedSettings.pathOf(path, documents.keySet());
  }

  /** Why that Talos would not take this config, as a clause. */
  Optional<String> objectionOf(TalosRelease release) {
    return DocumentRules.objection(documents.values(), release);
  }

  /** The hostname that it sets, in either of Talos' ways. */
  public Optional<String> hostname() {
    return Stream.of(
            text("/machine/network/hostname"),
            documents
                .getOrDefault("HostnameConfig", MissingNode.getInstance())
                .path("hostname")
                .asText(""))
        .filter(name -> !name.isEmpty())
        .findFirst();
  }

  /**
   * The static IP addresses of its links and VLANs. A VIP moves between nodes, and is not among
   * them.
   */
  public List<String> addresses() {
    Stream<JsonNode> links =
        documents
            .getOrDefault("", MissingNode.getInstance())
            .at("/machine/network/interfaces")
            .valueStream()
            .flatMap(link -> Stream.concat(Stream.of(link), link.path("vlans").valueStream()));
    return Stream.concat(
            links,
            documents.values().stream()
                .filter(document -> LINK_KINDS.contains(document.path("kind").asText())))
        .flatMap(
            link ->
                Stream.concat(link.path("addresses").valueStream(), Stream.of(link.path("cidr"))))
        .map(entry -> (entry.isObject() ? entry.path("address") : entry).asText().split("/", -1)[0])
        .filter(address -> !address.isEmpty() && new IPAddressString(address).isIPAddress())
        .distinct()
        .toList();
  }

  /** Whether it asks for DHCP on some link, in so many words. */
  public boolean usesDhcp() {
    return documents.keySet().stream().anyMatch(name -> name.startsWith("DHCP"))
        || main().at("/machine/network/interfaces").findValues("dhcp").stream()
            .anyMatch(JsonNode::asBoolean);
  }

  /** Those of its static addresses that etcd is tied to. Without subnets it listens everywhere. */
  public List<String> etcdAddresses() {
    List<IPAddress> subnets =
        main()
            .at("/cluster/etcd/advertisedSubnets")
            .valueStream()
            .map(subnet -> new IPAddressString(subnet.asText()).getAddress())
            .filter(subnet -> subnet != null && !subnet.getLower().isZero())
            .map(IPAddress::toPrefixBlock)
            .toList();
    return addresses().stream()
        .filter(
            own ->
                subnets.stream()
                    .anyMatch(subnet -> subnet.contains(new IPAddressString(own).getAddress())))
        .toList();
  }

  private JsonNode main() {
    return documents.getOrDefault("", MissingNode.getInstance());
  }

  public boolean controlPlane() {
    return Set.of("controlplane", "init").contains(text("/machine/type"));
  }

  public boolean isSet(String path) {
    return text(path).equals("true");
  }

  public Optional<ReleaseVersion> versionAt(String imagePath) {
    return ImageName.versionOf(text(imagePath));
  }

  /** The paths at which the other differs. A list counts as one value. */
  public List<String> pathsChangedIn(NodeConfig other) {
    return ConfigDiff.paths(documents, other.documents);
  }

  /** This config with a hostname, in the way that its shape calls for. */
  public NodeConfig withHostname(String name) {
    return NAMED.get(List.of(yaml, name), unused -> named(name));
  }

  private NodeConfig named(String name) {
    Map<String, JsonNode> changed = new LinkedHashMap<>();
    documents.forEach((key, document) -> changed.put(key, document.deepCopy()));
    if (changed.get("HostnameConfig") instanceof ObjectNode document) {
      document.put("auto", "off").put("hostname", name);
    } else {
      requireNonNull(changed.get("")).withObject("/machine/network").put("hostname", name);
    }
    return new NodeConfig(YamlWriter.writeAll(List.copyOf(changed.values())));
  }

  /** This config with other text for a setting, by its path in a v1alpha1 document. */
  public NodeConfig withText(String path, String text) {
    Map<String, JsonNode> changed = new LinkedHashMap<>(documents);
    put(changed, pathOf(path), TextNode.valueOf(text));
    return new NodeConfig(YamlWriter.writeAll(List.copyOf(changed.values())));
  }

  /** This config with what the other has, or lacks, at these paths. */
  NodeConfig withValuesOf(NodeConfig other, List<String> paths) {
    Map<String, JsonNode> changed = new LinkedHashMap<>(documents);
    for (String path : paths) {
      String name = documentOf(path);
      put(
          changed,
          path,
          other
              .documents
              .getOrDefault(name, MissingNode.getInstance())
              .at(path.substring(name.length())));
    }
    return new NodeConfig(YamlWriter.writeAll(List.copyOf(changed.values())));
  }

  private static String documentOf(String path) {
    return path.split("/", -1)[0];
  }

  private static void put(Map<String, JsonNode> documents, String path, JsonNode value) {
    String name = documentOf(path);
    if (name.equals(path)) {
      documents.compute(name, (unused, old) -> value.isMissingNode() ? null : value);
      return;
    }
    ObjectNode document = requireNonNull(documents.get(name)).deepCopy();
    JsonPointer pointer = JsonPointer.compile(path.substring(name.length()));
    if (value.isMissingNode()) {
      remove(document, pointer);
    } else {
      document.withObject(pointer.head()).set(pointer.last().getMatchingProperty(), value);
    }
    documents.put(name, document);
  }

  /** To Talos an empty section may differ from none, so those that this empties go too. */
  private static void remove(ObjectNode document, JsonPointer pointer) {
    ObjectNode parent = document.withObject(pointer.head());
    parent.remove(pointer.last().getMatchingProperty());
    if (parent.isEmpty() && !pointer.head().matches()) {
      remove(document, pointer.head());
    }
  }

  @Override
  public String toString() {
    return "NodeConfig[" + digest() + "]";
  }
}
