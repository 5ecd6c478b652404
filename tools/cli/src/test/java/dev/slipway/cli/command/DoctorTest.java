package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.json;
import static dev.slipway.cli.command.ScriptedGateway.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.read.DoctorCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.kinds.Kinds;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  private static final String HEALTH = "GET /q/health/ready";
  private static final String DRY_RUN = "POST /apply?dryRun=true";

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @BeforeEach
  void aHealthyGateway(@TempDir Path folder) {
    gateway.environment.put("SLIPWAY_DIR", folder.toString());
    gateway.on(HEALTH, text(200, "{\"status\": \"UP\", \"checks\": []}"));
    gateway.on(DRY_RUN, json(200, new Accepted(List.of(), true)));
    gateway.on("GET /database", json(200, Map.of("wentBack", false)));
    callAs(Role.ADMIN);
    Kinds.ALL.forEach(
        kind ->
            gateway.on(
                "GET /namespaces/default/" + kind.plural(),
                json(200, new Page<>(List.of(), null))));
  }

  @Test
  void findsNoFaultInASoundSetUpAndWritesNothing() {
    Ran ran = gateway.run(DoctorCommand::new);

    assertThat(ran.exitCode()).isZero();
    assertThat(ran.out().lines()).hasSize(5).allMatch(line -> line.startsWith("OK"));
    assertThat(gateway.requests)
        .allMatch(request -> request.line().startsWith("GET") || request.line().equals(DRY_RUN));
  }

  @Test
  void withAllNamespacesItNamesWhereEachFaultIs() {
    Metadata old = Samples.lab(1, Samples.ready(1)).metadata().withNamespace("shop");
    Resource silent = Resource.of(Desired.of("ExternalCluster", old, Json.object()), null);
    Kinds.ALL.forEach(
        kind -> gateway.on("GET /" + kind.plural(), json(200, new Page<>(List.of(), null))));
    gateway.on("GET /externalclusters", json(200, new Page<>(List.of(silent), null)));

    Ran ran = gateway.run(DoctorCommand::new, "-A");

    assertThat(ran.out()).contains("no service has reported on shop/lab", "answers the gateway");
    assertThat(ran.exitCode()).isEqualTo(1);
  }

  @Test
  void saysWhatAServiceWaitsFor() {
    gateway.on(
        HEALTH,
        text(
            503,
            """
        {"status": "DOWN", "checks": [{"name": "slipway", "status": "DOWN",
          "data": {"gateway": "waiting for PostgreSQL: refused", "talos": "ready"}}]}
        """));

    assertThat(fault()).isEqualTo("FAULT  gateway  waiting for PostgreSQL: refused\n");
  }

  @Test
  void tellsAWrongAddressFromAWrongTokenAndFromNoSettings() {
    gateway.on("GET /namespaces/default/hosts", text(401, "{}"));
    assertThat(fault()).contains("does not accept the token");
    gateway.on(HEALTH, text(200, "<html>"));
    assertThat(fault()).contains("does not answer as Slipway does");
    gateway.on(HEALTH, ScriptedGateway.hangUp());
    assertThat(fault()).contains("no answer from", "SLIPWAY_URL");
    gateway.environment.remove("SLIPWAY_URL");
    assertThat(fault()).contains("never started");
  }

  @Test
  void aManagementClusterThatFailsIsAFaultAndOneThatMayNotBeCheckedIsNot() {
    gateway.on(
        DRY_RUN,
        json(503, Problem.of(503, "Service Unavailable", "the management cluster answered 403")));
    assertThat(fault()).contains("answered 403", "kubeconfig");

    gateway.on(DRY_RUN, json(403, Problem.of(403, "Forbidden", "it forbids the gateway")));
    assertThat(fault()).contains("forbids the gateway", "rights to Secrets");

    callAs(Role.OPERATOR);
    Ran ran = gateway.run(DoctorCommand::new);
    assertThat(ran.exitCode()).isZero();
    assertThat(ran.out()).containsPattern("NOTE +management cluster +not checked");
  }

  @Test
  void aResourceThatNobodyReportsOnIsAFaultOnlyAfterAMinute() {
    storeUnreported(Instant.now());
    assertThat(gateway.run(DoctorCommand::new).out())
        .contains("1 of 1 not Ready")
        .doesNotContain("FAULT");

    storeUnreported(Instant.now().minus(Duration.ofHours(1)));
    assertThat(fault()).contains("no service has reported on lab");
  }

  @Test
  void aDatabaseThatWentBackIsAFaultForADay() {
    wentBack(Duration.ofHours(23));
    assertThat(fault()).containsPattern("FAULT +database +went back");

    wentBack(Duration.ofHours(25));
    assertThat(gateway.run(DoctorCommand::new).out()).containsPattern("NOTE +database +went back");
  }

  @Test
  void aHostThatRunsWithNoMachineIsAFaultWhereverItsClaimWas() {
    holdHostFor("HostClaim/default/db-2");
    assertThat(fault()).containsPattern("FAULT +host-3 +runs with no Machine.*db-2");
    store(Kinds.MACHINE, "default", "db-2", Json.object());
    assertThat(gateway.run(DoctorCommand::new).out()).doesNotContain("host-3");

    holdHostFor("Metal3Machine/default/theirs");
    assertThat(gateway.run(DoctorCommand::new).out()).doesNotContain("host-3");

    holdHostFor("HostClaim/shop/db-2");
    gateway.on("GET /namespaces/shop/hostclaims", text(403, "{}"));
    assertThat(gateway.run(DoctorCommand::new).out()).containsPattern("NOTE +host-3 +not checked");
    store(Kinds.HOST_CLAIM, "shop", "db-1", Json.object());
    store(Kinds.MACHINE, "shop", "db-1", Json.object());
    assertThat(fault()).contains("db-2 in the namespace shop");
  }

  private void wentBack(Duration ago) {
    gateway.on(
        "GET /database",
        json(200, Map.of("wentBack", true, "noticedAt", Instant.now().minus(ago))));
  }

  private void holdHostFor(String consumer) {
    store(
        Kinds.HOST,
        "default",
        "host-3",
        Json.object().put("state", "provisioned").put("consumer", consumer));
  }

  private void store(Kind<?, ?> kind, String namespace, String name, ObjectNode details) {
    Metadata metadata =
        new Metadata(
            name, namespace, "u1", 1, "1", Instant.now(), null, Map.of(), Map.of(), List.of());
    Status status = new Status(1, "Ready", List.of(), null, List.of(), details);
    Resource resource = Resource.of(Desired.of(kind.name(), metadata, Json.object()), status);
    gateway.on(
        "GET /namespaces/" + namespace + "/" + kind.plural(),
        json(200, new Page<>(List.of(resource), null)));
  }

  private void callAs(Role role) {
    gateway.on(
        "GET /whoami",
        json(200, Map.of("name", "user:tester", "grants", List.of(Grant.of(role, "default")))));
  }

  private void storeUnreported(Instant created) {
    Metadata metadata =
        new Metadata("lab", "default", "u1", 1, "1", created, null, Map.of(), Map.of(), List.of());
    gateway.on(
        "GET " + ScriptedGateway.LABS,
        json(
            200,
            new Page<>(
                List.of(Resource.of(Desired.of("ExternalCluster", metadata, Json.object()), null)),
                null)));
  }

  private String fault() {
    Ran ran = gateway.run(DoctorCommand::new);
    assertThat(ran.exitCode()).isEqualTo(1);
    return ran.out();
  }
}
