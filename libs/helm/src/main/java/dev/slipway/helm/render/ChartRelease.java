package dev.slipway.helm.render;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The inputs of a rendering, besides the chart and the cluster.
 *
 * @param valuesFiles by name, each as text; later ones win, and {@code values} wins over all
 * @param flags further flags that set values
 * @param owns whether a live object bears this release's mark
 * @param upgrades whether a rendering with this digest would be an upgrade, and no install
 * @param stored whether Helm has a record of the release to count {@code .Release.Revision} from
 * @param regenerate whether values that the chart would take over by {@code lookup} are new too
 */
public record ChartRelease(
    String name,
    String namespace,
    Map<String, String> valuesFiles,
    ObjectNode values,
    List<String> flags,
    Predicate<JsonNode> owns,
    Predicate<String> upgrades,
    boolean stored,
    boolean regenerate) {
  public static final String NAME_ANNOTATION = "meta.helm.sh/release-name";
  public static final String NAMESPACE_ANNOTATION = "meta.helm.sh/release-namespace";

  /** Whether Helm has marked a live object as part of a release. */
  public static boolean marks(String namespace, String name, JsonNode live) {
    JsonNode annotations = live.at("/metadata/annotations");
    return annotations.path(NAME_ANNOTATION).asText().equals(name)
        && annotations.path(NAMESPACE_ANNOTATION).asText().equals(namespace);
  }

  /** The labels of the Secrets in which Helm keeps a release's revisions. */
  public static String recordLabels(String name) {
    return "owner=helm,name=" + name;
  }

  @Override
  public String toString() {
    return "ChartRelease[" + namespace + "/" + name + "]";
  }
}
