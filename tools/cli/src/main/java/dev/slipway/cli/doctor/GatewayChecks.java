package dev.slipway.cli.doctor;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DisplayText;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks that go through the gateway's API, for one namespace, or with null for all. */
public record GatewayChecks(GatewayClient gateway, @Nullable String namespace, Instant now) {
  private static final Duration TIME_TO_REPORT = Duration.ofMinutes(1);
  private static final Duration ROLLBACK_IS_A_FAULT_FOR = Duration.ofDays(1);
  private static final String DATABASE = "database";
  private static final String MANAGEMENT = "management cluster";

  public List<DoctorFinding> run() {
    List<Resource> resources = new ArrayList<>();
    JsonNode caller;
    try {
      caller = gateway.whoami();
      Kinds.ALL.forEach(kind -> resources.addAll(gateway.resources(kind, namespace)));
    } catch (CommandFailure e) {
      return List.of(DoctorFinding.fault("API", String.valueOf(e.getMessage())));
    }
    List<DoctorFinding> findings =
        new ArrayList<>(
            List.of(
                DoctorFinding.ok(
                    "API", caller.path("name").asText() + " may read " + readable(caller)),
                management(caller),
                database()));
    findings.addAll(new OrphanedHostCheck(gateway, namespace, resources).findings());
    findings.addAll(ofResources(resources));
    return findings;
  }

  private String readable(JsonNode caller) {
    if (namespace != null) {
      return "the namespace " + namespace;
    }
    List<String> names =
        grants(caller).flatMap(grant -> grant.namespaces().stream()).distinct().toList();
    return names.contains(Grant.EVERYWHERE) ? "every namespace" : String.join(", ", names);
  }

  private static Stream<Grant> grants(JsonNode caller) {
    return caller.path("grants").valueStream().map(grant -> Json.read(grant, Grant.class));
  }

  private DoctorFinding database() {
    JsonNode database;
    try {
      database = gateway.exchange("GET", ApiPath.ROOT.at("database"), "wentBack");
    } catch (CommandFailure e) {
      return DoctorFinding.note(DATABASE, "not checked: " + e.getMessage());
    }
    if (!database.path("wentBack").asBoolean()) {
      return DoctorFinding.ok(DATABASE, "has not gone back by itself");
    }
    Instant noticed = Instant.parse(database.path("noticedAt").asText());
    String fact = "went back in time, and was taken as restored at " + noticed;
    return noticed.plus(ROLLBACK_IS_A_FAULT_FOR).isBefore(now)
        ? DoctorFinding.note(DATABASE, fact)
        : DoctorFinding.fault(
            DATABASE,
            fact
                + "; see which resources and tokens are suspended with `slipway audit --who restore "
                + (namespace == null ? "-A" : "-n " + namespace)
                + "`");
  }

  /** A dry run of a Secret makes the gateway call the management cluster, and changes nothing. */
  private DoctorFinding management(JsonNode caller) {
    // Asked first, since a role that is too low and a gateway without rights both answer 403.
    String managed =
        grants(caller)
            .filter(grant -> grant.role() == Role.ADMIN)
            .flatMap(grant -> grant.namespaces().stream())
            .map(
                each ->
                    each.equals(Grant.EVERYWHERE) ? requireNonNullElse(namespace, "default") : each)
            .filter(each -> namespace == null || each.equals(namespace))
            .findFirst()
            .orElse(null);
    if (managed == null) {
      return DoctorFinding.note(MANAGEMENT, "not checked: that needs the role admin");
    }
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("metadata").put("name", "slipway-doctor").put("namespace", managed);
    try {
      gateway.post(ApiPath.apply().with("dryRun", true), Json.bytes(secret));
      return DoctorFinding.ok(MANAGEMENT, "answers the gateway");

    } catch (CommandFailure e) {
      return DoctorFinding.fault(
          MANAGEMENT,
          e.getMessage() + "; check the gateway's kubeconfig, and its rights to Secrets");
    }
  }

  private List<DoctorFinding> ofResources(List<Resource> resources) {
    List<DoctorFinding> findings = new ArrayList<>();
    for (Kind<?, ?> kind : Kinds.ALL) {
      List<Resource> ofKind =
          resources.stream().filter(resource -> resource.kind().equals(kind.name())).toList();
      ofKind.stream()
          .filter(this::isUnreported)
          .findFirst()
          .ifPresent(resource -> findings.add(unreported(kind, resource)));
      long waiting =
          ofKind.stream().filter(resource -> !resource.ready() && !isUnreported(resource)).count();
      if (waiting > 0) {
        findings.add(
            DoctorFinding.note(
                kind.plural(),
                "%d of %d not Ready; `slipway get %s %s` says why"
                    .formatted(
                        waiting,
                        ofKind.size(),
                        kind.plural(),
                        namespace == null ? "-A --not-ready" : "-n " + namespace)));
      }
    }
    return findings.isEmpty()
        ? List.of(
            DoctorFinding.ok(
                "resources", DisplayText.count(resources.size(), "resource") + ", and none waits"))
        : findings;
  }

  private DoctorFinding unreported(Kind<?, ?> kind, Resource resource) {
    return DoctorFinding.fault(
        kind.plural(),
        "no service has reported on %s, which is %s old; check that the one for this kind runs and is ready"
            .formatted(
                (namespace == null ? resource.metadata().namespace() + "/" : "")
                    + resource.metadata().name(),
                DisplayText.age(resource.metadata().creationTimestamp(), now)));
  }

  private boolean isUnreported(Resource resource) {
    return resource.status().observedGeneration() == 0
        && resource.status().condition("Suspended").isEmpty()
        && resource.metadata().creationTimestamp().plus(TIME_TO_REPORT).isBefore(now);
  }
}
