package dev.slipway.compatibility.folder;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.servers.toolchain.Tool;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicListing;

/**
 * What a running site shows of all that it has stored. Collections that may grow are keyed, so that
 * only a loss or a change tells two of these apart.
 */
public final class Holdings {
  /** Slipway renews their certificates once they are half a year old. */
  private static final List<String> RENEWED =
      List.of("Secret/default/edge-kubeconfig", "Secret/default/edge-talosconfig");

  private Holdings() {}

  public static ObjectNode of(Site site) throws IOException {
    ObjectNode holdings = Json.object();
    List<JsonNode> resources = site.resources();
    // A list, so that a resource that was not there before is a difference too.
    holdings.set("names", Json.tree(resources.stream().map(Holdings::name).sorted().toList()));
    for (JsonNode resource : resources) {
      holdings.withObjectProperty("resources").set(name(resource), lasting(resource));
      site.items(Site.routeOf(resource) + "/results")
          .forEach(
              result ->
                  holdings.withObjectProperty("results").set(result.path("id").asText(), result));
    }
    holdings.set("tokens", Json.tree(site.items("/api/v1/tokens").toList()));
    site.items("/api/v1/audit?limit=500")
        .forEach(entry -> holdings.withObjectProperty("audit").set(label(entry), entry));
    holdings.set(
        "management",
        objects(site, site.env("SLIPWAY_MANAGEMENT_KUBECONFIG"), "secrets,baremetalhosts"));
    holdings.set(
        "cluster",
        objects(site, Workload.KUBECONFIG, "nodes,deployments,services,secrets,storageclasses"));
    RENEWED.forEach(
        secret ->
            holdings.withObjectProperty("management").withObjectProperty(secret).remove("digests"));
    holdings.set("topicIds", topicIds(site));
    holdings.set("simulatorRecord", site.simulatorRecord());
    return holdings;
  }

  /** A topic that is deleted and made again has another id. Its records expire by themselves. */
  private static JsonNode topicIds(Site site) {
    try (Admin admin = Admin.create(site.kafka())) {
      Map<String, String> ids = new TreeMap<>();
      for (TopicListing topic :
          admin.listTopics().listings().toCompletionStage().toCompletableFuture().join()) {
        ids.put(topic.name(), topic.topicId().toString());
      }
      return Json.tree(ids);
    }
  }

  private static String name(JsonNode object) {
    return Stream.of("/kind", "/metadata/namespace", "/metadata/name")
        .map(pointer -> object.at(pointer).asText())
        .filter(part -> !part.isEmpty())
        .collect(joining("/"));
  }

  private static String label(JsonNode auditEntry) {
    return Stream.of("time", "action", "kind", "name")
        .map(field -> auditEntry.path(field).asText())
        .collect(joining(" "));
  }

  /** Leaves out what each run of its owner may write anew. */
  private static JsonNode lasting(JsonNode resource) {
    ObjectNode lasting = resource.deepCopy();
    lasting.withObjectProperty("metadata").remove("resourceVersion");
    lasting
        .withObjectProperty("status")
        .retain("observedGeneration", "phase", "revision", "history");
    return lasting;
  }

  private static JsonNode objects(Site site, String kubeconfig, String kinds) {
    String list =
        site.run(
            Tool.KUBECTL,
            "--kubeconfig=" + kubeconfig,
            "--cache-dir=kubectl",
            "get",
            kinds,
            "--all-namespaces",
            "--output=json");
    ObjectNode objects = Json.object();
    for (JsonNode object : Json.read(list, JsonNode.class).required("items")) {
      ObjectNode kept = objects.putObject(name(object));
      kept.set("uid", object.at("/metadata/uid"));
      if (object.at("/metadata/generation").isNumber()) {
        kept.set("generation", object.at("/metadata/generation"));
      }
      object
          .path("data")
          .forEachEntry(
              (key, value) -> kept.withObjectProperty("digests").put(key, Digests.of(value)));
    }
    return objects;
  }
}
