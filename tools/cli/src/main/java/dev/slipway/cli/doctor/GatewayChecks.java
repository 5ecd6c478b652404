package dev.slipway.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.show.Words;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What can be told of a Slipway through its API, for one namespace. */
public record GatewayChecks(Gateway gateway, String namespace, Instant now) {
  private static final Duration TIME_TO_REPORT = Duration.ofMinutes(1);
  private static final Duration ROLLBACK_IS_NEWS = Duration.ofDays(1);
  private static final String DATABASE = "database";
  private static final String MANAGEMENT = "management cluster";

  public List<Finding> run() {
    List<Resource> resources = new ArrayList<>();
    JsonNode caller;
    try {
      caller = gateway.exchange("GET", Route.ROOT.at("whoami"), new byte[0], "grants");
      for (Kind<?, ?> kind : Kinds.ALL) {
        gateway
            .list(Route.of(kind, namespace))
            .forEach(item -> resources.add(Json.read(item, Resource.class)));
      }
    } catch (CommandFailure e) {
      return List.of(Finding.fault("API", String.valueOf(e.getMessage())));
    }
    List<Finding> findings =
        new ArrayList<>(
            List.of(
                Finding.ok(
                    "API", caller.path("name").asText() + " may read the namespace " + namespace),
                management(caller),
                database()));
    findings.addAll(new StrayHosts(gateway, namespace, resources).findings());
    findings.addAll(ofResources(resources));
    return findings;
  }

  private Finding database() {
    JsonNode database;
    try {
      database = gateway.exchange("GET", Route.ROOT.at("database"), new byte[0], "wentBack");
    } catch (CommandFailure e) {
      return Finding.note(DATABASE, "not checked: " + e.getMessage());
    }
    if (!database.path("wentBack").asBoolean()) {
      return Finding.ok(DATABASE, "has not gone back by itself");
    }
    Instant noticed = Instant.parse(database.path("noticedAt").asText());
    String fact = "went back in time, and was taken as restored at " + noticed;
    return noticed.plus(ROLLBACK_IS_NEWS).isBefore(now)
        ? Finding.note(DATABASE, fact)
        : Finding.fault(
            DATABASE,
            fact
                + "; see which resources and tokens are suspended with `slipway audit --who restore`");
  }

  /** The gateway tries a Secret out in the management cluster, also in a dry run. */
  private Finding management(JsonNode caller) {
    // Asked first, since a role that is too low and a gateway without rights both answer 403.
    if (caller
        .path("grants")
        .valueStream()
        .noneMatch(grant -> Json.read(grant, Grant.class).allows(Role.ADMIN, namespace))) {
      return Finding.note(MANAGEMENT, "not checked: that needs the role admin");
    }
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("metadata").put("name", "slipway-doctor").put("namespace", namespace);
    try {
      gateway.post(Route.apply().with("dryRun", true), Json.bytes(secret));
      return Finding.ok(MANAGEMENT, "answers the gateway");

    } catch (CommandFailure e) {
      return Finding.fault(
          MANAGEMENT,
          e.getMessage() + "; check the gateway's kubeconfig, and its rights to Secrets");
    }
  }

  private List<Finding> ofResources(List<Resource> resources) {
    List<Finding> findings = new ArrayList<>();
    for (Kind<?, ?> kind : Kinds.ALL) {
      List<Resource> ofKind =
          resources.stream().filter(resource -> resource.kind().equals(kind.name())).toList();
      ofKind.stream()
          .filter(this::isOverlooked)
          .findFirst()
          .ifPresent(
              resource ->
                  findings.add(
                      Finding.fault(
                          kind.plural(),
                          "no service has reported on %s, which is %s old; check that the one for this kind runs and is ready"
                              .formatted(
                                  resource.metadata().name(),
                                  Words.age(resource.metadata().creationTimestamp(), now)))));
      long waiting =
          ofKind.stream().filter(resource -> !resource.ready() && !isOverlooked(resource)).count();
      if (waiting > 0) {
        findings.add(
            Finding.note(
                kind.plural(),
                "%d of %d not Ready; `slipway get %s -n %s` says why"
                    .formatted(waiting, ofKind.size(), kind.plural(), namespace)));
      }
    }
    return findings.isEmpty()
        ? List.of(
            Finding.ok("resources", Words.count(resources.size(), "resource") + ", and none waits"))
        : findings;
  }

  private boolean isOverlooked(Resource resource) {
    return resource.status().observedGeneration() == 0
        && resource.status().condition("Suspended").isEmpty()
        && resource.metadata().creationTimestamp().plus(TIME_TO_REPORT).isBefore(now);
  }
}
