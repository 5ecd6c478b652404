package dev.slipway.cli.backup;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a backup holds of one namespace of the management cluster.
 *
 * @param uid tells a restore whether the namespace was recreated since the backup
 */
record SavedNamespace(String name, String uid, List<JsonNode> secrets) {
  private static final Pattern POSSIBLE_NAME = Pattern.compile("[a-z0-9][-.a-z0-9]*");

  /**
   * Keeps Slipway's own Secrets, and those whose name appears anywhere in a spec. That finds every
   * kind of reference, also one inside a text or of a later version.
   */
  static SavedNamespace of(String name, String uid, List<JsonNode> all, List<Desired> resources) {
    Set<String> named =
        resources.stream()
            .flatMap(resource -> texts(resource.spec()))
            .flatMap(text -> POSSIBLE_NAME.matcher(text).results().map(MatchResult::group))
            .collect(toSet());
    return new SavedNamespace(
        name,
        uid,
        all.stream()
            .filter(
                secret -> isOwn(secret) ? !isEtcdRestore(secret) : named.contains(nameOf(secret)))
            .map(SavedNamespace::portable)
            .toList());
  }

  /** Every Secret of these, as {@code NAMESPACE/NAME}. */
  static List<String> labelsOf(List<SavedNamespace> namespaces) {
    return namespaces.stream().flatMap(each -> each.secrets.stream().map(each::label)).toList();
  }

  static String nameOf(JsonNode secret) {
    return secret.at("/metadata/name").asText();
  }

  List<JsonNode> missingAmong(List<JsonNode> present) {
    Set<String> names = present.stream().map(SavedNamespace::nameOf).collect(toSet());
    return secrets.stream().filter(secret -> !names.contains(nameOf(secret))).toList();
  }

  String label(JsonNode secret) {
    return name + "/" + nameOf(secret);
  }

  @Override
  public String toString() {
    return "SavedNamespace[" + name + "]";
  }

  private static boolean isOwn(JsonNode secret) {
    return secret
        .at("/metadata/labels")
        .path("app.kubernetes.io/managed-by")
        .asText()
        .equals("slipway");
  }

  /** Such a request may carry an approval to erase nodes, which must never come back. */
  private static boolean isEtcdRestore(JsonNode secret) {
    return nameOf(secret).endsWith("-restore") && secret.path("data").has("request");
  }

  /** Drops ownerReferences, or another cluster would garbage-collect the Secret. */
  private static JsonNode portable(JsonNode secret) {
    ObjectNode copy = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    copy.setAll(secret.<ObjectNode>deepCopy().retain("metadata", "type", "data", "immutable"));
    copy.withObjectProperty("metadata").retain("name", "labels", "annotations");
    return copy;
  }

  private static Stream<String> texts(JsonNode node) {
    return node.isTextual()
        ? Stream.of(node.asText())
        : node.valueStream().flatMap(SavedNamespace::texts);
  }
}
