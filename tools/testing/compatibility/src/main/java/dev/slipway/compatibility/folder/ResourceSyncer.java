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

/** Syncs every resource of a site, and waits for the result. */
final class ResourceSyncer {
  static final Duration TIMEOUT = Duration.ofMinutes(4);
  static final Duration POLL = Duration.ofMillis(500);

  private ResourceSyncer() {}

  /**
   * Waits until each resource is Ready after a new sync. Ready alone would prove nothing, since the
   * stored status says so before any service has run.
   */
  static void syncAll(FixtureSite site) {
    awaitNone(site, resource -> !isSettled(resource));
    Map<String, String> actionIds = new HashMap<>();
    for (JsonNode resource : site.resources()) {
      String route = FixtureSite.routeOf(resource);
      if (!isSuspended(read(resource))) {
        JsonNode accepted = site.call("POST", route + "/actions/sync", "");
        actionIds.put(route, accepted.requiredAt("/items/0/actionId").asText());
      }
    }
    awaitNone(
        site,
        resource -> {
          String id = actionIds.get(FixtureSite.routeOf(resource));
          return !isSettled(resource) || (id != null && !read(resource).status().acknowledges(id));
        });
  }

  private static void awaitNone(FixtureSite site, Predicate<JsonNode> pending) {
    await("every resource at rest")
        .atMost(TIMEOUT)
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

  private static boolean isSettled(JsonNode json) {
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
