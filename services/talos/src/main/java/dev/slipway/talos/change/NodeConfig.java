package dev.slipway.talos.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.YamlWriter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A machine config, parsed for comparing. It holds keys, so nothing but its paths is ever shown.
 */
public final class NodeConfig {
  public static final String INSTALLER = "/machine/install/image";
  public static final String KUBELET = "/machine/kubelet/image";
  public static final String API_SERVER = "/cluster/apiServer/image";

  private final String yaml;

  /** By what a path within each begins with: nothing for v1alpha1, else its kind and name. */
  private final Map<String, JsonNode> documents = new LinkedHashMap<>();

  public NodeConfig(String yaml) {
    this.yaml = yaml;
    for (Document document : Documents.read(yaml)) {
      JsonNode content = document.content();
      String name = content.has("name") ? "[" + content.path("name").asText() + "]" : "";
      documents.put(content.has("kind") ? content.path("kind").asText() + name : "", content);
    }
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

  public boolean controlPlane() {
    return Set.of("controlplane", "init").contains(text("/machine/type"));
  }

  public boolean isSet(String path) {
    return text(path).equals("true");
  }

  public Optional<Version> versionAt(String imagePath) {
    return Version.ofImage(text(imagePath));
  }

  /** The paths at which the other differs. A list counts as one value. */
  public List<String> pathsChangedIn(NodeConfig other) {
    Set<String> paths = new TreeSet<>();
    for (String name : union(documents.keySet().iterator(), other.documents.keySet().iterator())) {
      if (documents.containsKey(name) && other.documents.containsKey(name)) {
        compare(name, documents.get(name), other.documents.get(name), paths);
      } else {
        paths.add(name);
      }
    }
    return List.copyOf(paths);
  }

  /** This config with another kubelet image. Both must name one. */
  NodeConfig withKubeletOf(NodeConfig other) {
    ObjectNode main = requireNonNull(documents.get("")).deepCopy();
    ((ObjectNode) main.at("/machine/kubelet")).put("image", other.text(KUBELET));
    Map<String, JsonNode> changed = new LinkedHashMap<>(documents);
    changed.put("", main);
    return new NodeConfig(YamlWriter.writeAll(List.copyOf(changed.values())));
  }

  @Override
  public String toString() {
    return "NodeConfig[" + digest() + "]";
  }

  private static void compare(String path, JsonNode before, JsonNode after, Set<String> paths) {
    if (before.equals(after)) {
      return;
    }
    if (Stream.of(before, after)
        .allMatch(node -> node.isObject() || node.isMissingNode() || node.isNull())) {
      for (String key : union(before.fieldNames(), after.fieldNames())) {
        compare(
            path + JsonPointer.empty().appendProperty(key),
            before.path(key),
            after.path(key),
            paths);
      }
    } else {
      paths.add(path);
    }
  }

  private static Set<String> union(Iterator<String> one, Iterator<String> other) {
    Set<String> all = new TreeSet<>();
    one.forEachRemaining(all::add);
    other.forEachRemaining(all::add);
    return all;
  }
}
