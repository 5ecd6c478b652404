package dev.slipway.chaos.workload;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.DatabaseCopy;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.LoopbackHttp;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.servers.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Swaps in an older copy of the database, then follows the manual's steps for an admin. */
public final class DatabaseFailover {
  /** Makes sure that the database loses a write, however quiet the other users are. */
  private static final String WITNESS =
      "{\"apiVersion\": \"slipway.dev/v1alpha1\", \"kind\": \"MachineTemplate\", \"metadata\": {\"name\": \"witness-%d\"}, \"spec\": {}}";

  private final ChaosSite site;
  private final ChaosUser admin;

  public DatabaseFailover(ChaosSite site, UserJournal journal) {
    this.site = site;
    this.admin = new ChaosUser(site, site.gateways(), journal);
  }

  /** Waits for the services to recover: they cannot survive losing the topics at the same time. */
  public void loseCommitsOf(Duration time) {
    Instant from = Instant.now();
    DatabaseCopy copy =
        Eventually.get("a copy of the database", () -> DatabaseCopy.take(site.folder()));
    admin.apply(WITNESS.formatted(from.getEpochSecond()));
    Waiting.pause(time);
    // Kafka may still be away, and a write that only the database holds is lost with it.
    site.withoutWrites(
        () -> {
          Eventually.until("the topics to hold what was accepted", this::topicsAreCurrent);
          copy.putBack();
        });
    admin.journal().add(new UserEvent.CommitsLost(from, Instant.now()));

    Eventually.until(
        "the gateway to report the older database",
        () -> Instant.parse(get("database").path("noticedAt").asText()).isAfter(from));
    Eventually.run("the services to start again", site::requireReady);
    for (JsonNode entry :
        Eventually.get("the audit trail", () -> get("audit?who=restore")).path("items")) {
      String kind = entry.path("kind").asText();
      // The users' tokens are only searched for, so they may stay suspended.
      if (Instant.parse(entry.path("time").asText()).isAfter(from) && !kind.equals("Token")) {
        admin.act(new ResourceKey(kind, "default", entry.path("name").asText()), "resume");
      }
    }
  }

  private boolean topicsAreCurrent() {
    List<Resource> stored = admin.gateways().listAll();
    Map<String, Long> published = new HashMap<>();
    site.broker()
        .read(List.of(TopicRecorder.NAMES.desiredState()))
        .forEach(record -> published.merge(record.key(), record.sequence(), Math::max));
    return stored.stream()
        .allMatch(
            resource ->
                published.getOrDefault(resource.key().toString(), 0L)
                    >= Long.parseLong(resource.metadata().resourceVersion()));
  }

  private JsonNode get(String route) {
    return Json.read(
        LoopbackHttp.bodyOf(admin.gateways().call("GET", "/api/v1/" + route, "")), JsonNode.class);
  }
}
