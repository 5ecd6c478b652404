package dev.slipway.compatibility.folder;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Brings a site to rest. */
final class Settling {
  static final Duration PATIENCE = Duration.ofMinutes(4);
  static final Duration POLL = Duration.ofMillis(500);

  private Settling() {}

  /**
   * Has every owner look at each of its resources, and waits until they are Ready. A stored status
   * says Ready before any service has run, so that alone would show nothing.
   */
  static void syncAll(Site site) {
    awaitNone(site, resource -> !isAtRest(resource));
    Map<String, String> actionIds = new HashMap<>();
    for (JsonNode resource : site.resources()) {
      String route = Site.routeOf(resource);
      if (!isSuspended(read(resource))) {
        JsonNode accepted = site.call("POST", route + "/actions/sync", "");
        actionIds.put(route, accepted.requiredAt("/items/0/actionId").asText());
      }
    }
    awaitNone(
        site,
        resource -> {
          String id = actionIds.get(Site.routeOf(resource));
          return !isAtRest(resource) || (id != null && !read(resource).status().acknowledges(id));
        });
  }

  private static void awaitNone(Site site, Predicate<JsonNode> pending) {
    await("every resource at rest")
        .atMost(PATIENCE)
        .pollInterval(POLL)
        .untilAsserted(
            () -> {
              List<String> waiting =
                  site.resources().stream()
                      .filter(pending)
                      .map(each -> read(each).key() + ": " + each.at("/status/conditions"))
                      .toList();
              if (!waiting.isEmpty()) {
                throw new AssertionError(String.join("\n", waiting));
              }
            });
  }

  private static boolean isAtRest(JsonNode json) {
    Resource resource = read(json);
    return !resource.metadata().deleting() && (resource.ready() || isSuspended(resource));
  }

  private static boolean isSuspended(Resource resource) {
    return resource.status().condition("Suspended").filter(found -> found.holds()).isPresent();
  }

  private static Resource read(JsonNode resource) {
    return Json.read(resource, Resource.class);
  }
}
