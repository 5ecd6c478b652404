package dev.slipway.chaos.work;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.Tape;
import dev.slipway.chaos.site.DatabaseCopy;
import dev.slipway.chaos.site.Http;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.Site;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.servers.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Puts an older database under the services, and then does what the manual asks of an admin. */
public final class Failover {
  /** Makes sure that the database loses a write, however quiet the other users are. */
  private static final String WITNESS =
      "{\"apiVersion\": \"slipway.dev/v1alpha1\", \"kind\": \"MachineTemplate\", \"metadata\": {\"name\": \"witness-%d\"}, \"spec\": {}}";

  private final Site site;
  private final User admin;

  public Failover(Site site, Journal journal) {
    this.site = site;
    this.admin = new User(site, site.gateways(), journal);
  }

  /** Returns once the services run again, since a loss of the topics too is beyond their repair. */
  public void loseCommitsOf(Duration time) {
    Instant from = Instant.now();
    DatabaseCopy copy =
        Patience.get("a copy of the database", () -> DatabaseCopy.take(site.folder()));
    admin.apply(WITNESS.formatted(from.getEpochSecond()));
    Waiting.pause(time);
    // Kafka may still be away, and a write that only the database holds is lost with it.
    site.withoutWrites(
        () -> {
          Patience.until("the topics to hold what was accepted", this::topicsAreAbreast);
          copy.putBack();
        });
    admin.journal().add(new Entry.WentBack(from, Instant.now()));

    Patience.until(
        "the gateway to report the older database",
        () -> Instant.parse(get("database").path("noticedAt").asText()).isAfter(from));
    Patience.run("the services to start again", site::requireReady);
    for (JsonNode entry :
        Patience.get("the audit trail", () -> get("audit?who=restore")).path("items")) {
      String kind = entry.path("kind").asText();
      // The users' tokens are only searched for, so they may stay suspended.
      if (Instant.parse(entry.path("time").asText()).isAfter(from) && !kind.equals("Token")) {
        admin.act(new ResourceKey(kind, "default", entry.path("name").asText()), "resume");
      }
    }
  }

  private boolean topicsAreAbreast() {
    List<Resource> stored = admin.gateways().listAll();
    Map<String, Long> published = new HashMap<>();
    site.broker()
        .read(List.of(Tape.NAMES.desiredState()))
        .forEach(record -> published.merge(record.key(), record.sequence(), Math::max));
    return stored.stream()
        .allMatch(
            resource ->
                published.getOrDefault(resource.key().toString(), 0L)
                    >= Long.parseLong(resource.metadata().resourceVersion()));
  }

  private JsonNode get(String route) {
    return Json.read(
        Http.bodyOf(admin.gateways().call("GET", "/api/v1/" + route, "")), JsonNode.class);
  }
}
