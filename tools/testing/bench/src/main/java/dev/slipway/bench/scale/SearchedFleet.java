package dev.slipway.bench.scale;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Applications for a gateway to search. The other services are paused and this class reports in
 * their place, so nothing changes while the gateway is measured.
 */
final class SearchedFleet implements AutoCloseable {
  /** So many Applications have the rare name, and as many have failed, at any size. */
  static final int MATCHES = 20;

  static final String RARE_NAME = "checkout";

  private static final int IN_A_NAMESPACE = 100;
  private static final int IN_A_REQUEST = 1000;
  private static final Pattern POLL = Pattern.compile("\"(/console[^\"]*seen=\\w+)\"");

  private final HttpEndpoint gateway;
  private final SpecPublisher kafka;
  private int size;

  SearchedFleet(SplitServices services) throws IOException, InterruptedException {
    gateway = services.gateway();
    for (String service : SplitServices.SERVICES) {
      if (!service.equals("gateway")) {
        services.freeze(service);
      }
    }
    kafka = new SpecPublisher(services.kafka());
  }

  /** Returns once the gateway shows them all with their statuses. */
  void growTo(int wanted) throws InterruptedException {
    while (size < wanted) {
      int end = Math.min(wanted, size + IN_A_REQUEST);
      String documents =
          IntStream.range(size, end).mapToObj(SearchedFleet::document).collect(joining("---\n"));
      Json.read(gateway.post("/api/v1/apply", documents), JsonNode.class)
          .path("items")
          .forEach(this::report);
      size = end;
    }
    String done = String.format(Locale.ROOT, "of %,d<", size - MATCHES);
    Instant deadline = Instant.now().plus(HttpEndpoint.TIMEOUT);
    while (!get("/console/applications?state=ready").contains(done)) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("the gateway does not show " + size + " Applications");
      }
      Thread.sleep(200);
    }
  }

  String get(String path) {
    return gateway.get(path);
  }

  /** What an open page asks for every two seconds. */
  String pollOf(String page) {
    return POLL.matcher(get(page)).results().findFirst().orElseThrow().group(1);
  }

  @Override
  public void close() {
    kafka.close();
  }

  private static String document(int number) {
    return """
    apiVersion: slipway.dev/v1alpha1
    kind: Application
    metadata: {name: %s-%d, namespace: team-%d, labels: {tier: web}}
    spec: {clusterRef: edge, source: {git: {url: 'https://git.example.com/apps.git', path: app}}}
    """
        .formatted(number < MATCHES ? RARE_NAME : "service", number, number / IN_A_NAMESPACE);
  }

  private void report(JsonNode stored) {
    ResourceKey key =
        Kinds.APPLICATION.key(stored.path("namespace").asText(), stored.path("name").asText());
    boolean failed = key.name().startsWith(RARE_NAME);
    String phase = failed ? "Degraded" : "Ready";
    Condition ready =
        new Condition(
            Condition.READY,
            failed ? Condition.Truth.FALSE : Condition.Truth.TRUE,
            phase,
            failed ? "Deployment web: 0 of 1 replicas are available" : "Synced and healthy",
            null,
            Instant.now());
    Status status =
        new Status(1, phase, List.of(ready), null, List.of(), Json.object().put("sync", "Synced"));
    StatusUpdate update = StatusUpdate.of(key, stored.path("uid").asText(), status);
    kafka.send(
        Topics.DEFAULT.status(),
        key.toString(),
        Json.bytes(CloudEvent.of("/benchmark", EventTypes.STATUS, key.toString(), 1, update)));
  }
}
