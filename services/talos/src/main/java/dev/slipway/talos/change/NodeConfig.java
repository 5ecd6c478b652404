package dev.slipway.talos.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slipway.model.Digests;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.config.ConfigDiff;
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

  public NodeConfig(String yaml) {
    this.yaml = yaml;
    this.documents = PARSED.get(yaml);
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

  /** The text at a path of the v1alpha1 document; empty if there is none. */
  public String text(String path) {
    return documents.getOrDefault("", MissingNode.getInstance()).at(path).asText("");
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

  public boolean controlPlane() {
    return Set.of("controlplane", "init").contains(text("/machine/type"));
  }

  public boolean isSet(String path) {
    return text(path).equals("true");
  }

  public Optional<ReleaseVersion> versionAt(String imagePath) {
    return ReleaseVersion.ofImage(text(imagePath));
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

  /** This config with what the other has, or lacks, at these paths of the v1alpha1 document. */
  NodeConfig withValuesOf(NodeConfig other, List<String> paths) {
    ObjectNode main = requireNonNull(documents.get("")).deepCopy();
    for (String path : paths) {
      JsonPointer pointer = JsonPointer.compile(path);
      JsonNode value = requireNonNull(other.documents.get("")).at(pointer);
      if (value.isMissingNode()) {
        remove(main, pointer);
      } else {
        main.withObject(pointer.head()).set(pointer.last().getMatchingProperty(), value);
      }
    }
    Map<String, JsonNode> changed = new LinkedHashMap<>(documents);
    changed.put("", main);
    return new NodeConfig(YamlWriter.writeAll(List.copyOf(changed.values())));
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
