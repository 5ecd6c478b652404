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
 * Everything that a running site has stored, as JSON. Collections that may grow are keyed by name,
 * so that a new entry is not a difference.
 */
public final class SiteSnapshot {
  /** Slipway renews their certificates once they are half a year old. */
  private static final List<String> RENEWED =
      List.of("Secret/default/edge-kubeconfig", "Secret/default/edge-talosconfig");

  private SiteSnapshot() {}

  public static ObjectNode of(FixtureSite site) throws IOException {
    ObjectNode snapshot = Json.object();
    List<JsonNode> resources = site.resources();
    // A list, so that a resource that was not there before is a difference too.
    snapshot.set("names", Json.tree(resources.stream().map(SiteSnapshot::name).sorted().toList()));
    for (JsonNode resource : resources) {
      snapshot.withObjectProperty("resources").set(name(resource), stableFields(resource));
      site.items(FixtureSite.routeOf(resource) + "/results")
          .forEach(
              result ->
                  snapshot.withObjectProperty("results").set(result.path("id").asText(), result));
    }
    snapshot.set("tokens", Json.tree(site.items("/api/v1/tokens").toList()));
    site.items("/api/v1/audit?limit=500")
        .forEach(entry -> snapshot.withObjectProperty("audit").set(label(entry), entry));
    snapshot.set(
        "management",
        objects(site, site.env("SLIPWAY_MANAGEMENT_KUBECONFIG"), "secrets,baremetalhosts"));
    snapshot.set(
        "cluster",
        objects(
            site, FixtureScenario.KUBECONFIG, "nodes,deployments,services,secrets,storageclasses"));
    RENEWED.forEach(
        secret ->
            snapshot.withObjectProperty("management").withObjectProperty(secret).remove("digests"));
    snapshot.set("topicIds", topicIds(site));
    snapshot.set("simulatorRecord", site.simulatorRecord());
    return snapshot;
  }

  /** A topic that is deleted and made again has another id. Its records expire by themselves. */
  private static JsonNode topicIds(FixtureSite site) {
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

  /** Leaves out the fields that any reconcile may rewrite. */
  private static JsonNode stableFields(JsonNode resource) {
    ObjectNode stableFields = resource.deepCopy();
    stableFields.withObjectProperty("metadata").remove("resourceVersion");
    stableFields
        .withObjectProperty("status")
        .retain("observedGeneration", "phase", "revision", "history");
    return stableFields;
  }

  private static JsonNode objects(FixtureSite site, String kubeconfig, String kinds) {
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
