package dev.slipway.common.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.slipway.model.Json;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Checks kubeconfigs that come from Secrets. One that runs a program or reads a file would do so as
 * the service.
 */
final class Kubeconfigs {
  private static final Map<String, List<String>> FORBIDDEN =
      Map.of(
          "user", List.of("exec", "auth-provider", "tokenFile", "client-certificate", "client-key"),
          "cluster", List.of("certificate-authority"));

  private static final Set<String> UNSUPPORTED =
      Set.of("proxy-url", "tls-server-name", "as", "as-uid", "as-groups", "as-user-extra");

  private Kubeconfigs() {}

  /**
   * The kubeconfig as JSON, so that every client reads exactly what was checked.
   *
   * @throws IllegalArgumentException saying what is wrong with it, without quoting it
   */
  static String checked(String kubeconfig) {
    List<Document> documents;
    try {
      documents = Documents.read(kubeconfig);
    } catch (UnreadableText e) {
      throw new IllegalArgumentException("it is not valid YAML, at line " + e.line());
    }
    if (documents.size() != 1) {
      throw new IllegalArgumentException("it must be one YAML document");
    }
    JsonNode config = documents.get(0).content();
    FORBIDDEN.forEach(
        (section, fields) ->
            config.path(section + "s").forEach(entry -> refuseAny(entry, section, fields)));
    String context = config.path("current-context").asText();
    JsonNode cluster =
        named(
            config.path("clusters"),
            named(config.path("contexts"), context).at("/context/cluster").asText());
    refuseUnsupported(config);
    if (!cluster.at("/cluster/server").isTextual()) {
      throw new IllegalArgumentException("its current-context leads to no server");
    }
    if (NetworkAddresses.isLinkLocal(
        NetworkAddresses.hostOf(cluster.at("/cluster/server").asText()))) {
      throw new IllegalArgumentException("its server has a link-local address");
    }
    return Json.text(config);
  }

  /**
   * Left out, each would have Slipway call another server, or act as someone else, than is meant.
   */
  static void refuseUnsupported(JsonNode config) {
    JsonNode context =
        named(config.path("contexts"), config.path("current-context").asText()).path("context");
    for (String section : List.of("cluster", "user")) {
      named(config.path(section + "s"), context.path(section).asText())
          .path(section)
          .forEachEntry(
              (field, value) -> {
                boolean set =
                    value.isContainerNode() ? !value.isEmpty() : !value.asText("").isEmpty();
                if (set && UNSUPPORTED.contains(field.toLowerCase(Locale.ROOT))) {
                  throw new IllegalArgumentException(
                      "its " + section + " has " + field + ", which Slipway does not support");
                }
              });
    }
  }

  // Case-blind, since some readers are.
  private static void refuseAny(JsonNode entry, String section, List<String> fields) {
    for (Map.Entry<String, JsonNode> part : entry.properties()) {
      for (Map.Entry<String, JsonNode> field : part.getValue().properties()) {
        if (!field.getValue().isNull()
            && fields.stream().anyMatch(field.getKey()::equalsIgnoreCase)) {
          throw new IllegalArgumentException(
              "its "
                  + section
                  + " has "
                  + field.getKey()
                  + ", which runs a program or reads a local file; embed the credentials instead");
        }
      }
    }
  }

  private static JsonNode named(JsonNode entries, String name) {
    return entries
        .valueStream()
        .filter(entry -> entry.path("name").asText().equals(name))
        .findFirst()
        .orElse(NullNode.instance);
  }
}
