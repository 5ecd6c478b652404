package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.SYNCED;
import static dev.slipway.cli.command.ScriptedGateway.added;
import static dev.slipway.cli.command.ScriptedGateway.events;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpHandler;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.action.RestartCommand;
import dev.slipway.cli.command.apply.ScaleCommand;
import dev.slipway.cli.command.read.DescribeCommand;
import dev.slipway.cli.command.read.TreeCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class PoolCommandsTest {
  private static final String IN_NAMESPACE = "GET /namespaces/default/";
  private static final String POOL = IN_NAMESPACE + "machinepools/web";

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void scaleReadsAgainWhenThePoolHasChangedMeanwhile() {
    gateway.on(
        POOL,
        json(200, resource("MachinePool", "web", "spec: {instanceTemplate: one}")),
        json(200, resource("MachinePool", "web", "spec: {instanceTemplate: two}")));
    Violation stale =
        new Violation(0, "MachinePool web", "metadata.resourceVersion", "", 1, "is stale");
    gateway.on(
        "POST /apply",
        json(409, Problem.listing(409, "Conflict", List.of(stale))),
        acceptedForPool(null));

    assertThat(gateway.run(ScaleCommand::new, "machinepool", "web", "5"))
        .isEqualTo(new Ran(0, "MachinePool web: targetSize is 5\n", ""));

    JsonNode sent = Json.read(gateway.requests.get(3).body(), JsonNode.class);
    assertThat(sent.path("spec"))
        .isEqualTo(Json.object().put("instanceTemplate", "two").put("targetSize", 5));
    assertThat(sent.at("/metadata/resourceVersion").asText()).isEqualTo("1");
  }

  @Test
  void scaleLeavesAnAutoscaledPoolAndOtherKindsAlone() {
    gateway.on(
        POOL, json(200, resource("MachinePool", "web", "spec: {autoscaler: {maxReplicas: 3}}")));

    assertThat(gateway.run(ScaleCommand::new, "machinepool", "web", "5").err())
        .contains("is sized by its autoscaler");
    assertThat(gateway.run(ScaleCommand::new, "cluster", "web", "5").exitCode()).isEqualTo(2);
    assertThat(gateway.requests).hasSize(1);
  }

  @Test
  void aMembersRestartIsAnsweredByItsPool() {
    gateway.on("POST /namespaces/default/machines/web-1/actions/restart", acceptedForPool("a1"));
    Resource pool =
        resource(
            "MachinePool",
            "web",
            "status: {acknowledgedActions: [{id: a1, verb: restart, accepted: false, message: it is leaving}]}");
    gateway.on(POOL + "?watch=true", events(added(pool), SYNCED));

    assertThat(gateway.run(RestartCommand::new, "machine", "web-1"))
        .isEqualTo(
            new Ran(1, "", "slipway: MachinePool web: restart was not accepted: it is leaving\n"));
  }

  @Test
  void describeListsAPoolsMembersInATable() {
    gateway.on(
        POOL,
        json(
            200,
            resource(
                "MachinePool",
                "web",
                "status: {size: 3, members: [{name: web-1, zone: a, instanceTemplate: one, state: Available}]}")));
    gateway.on(POOL + "/results?limit=3", json(200, new Page<>(List.of(), null)));

    assertThat(gateway.run(DescribeCommand::new, "machinepool", "web").out())
        .endsWith(
            """
            Members:
              NAME   ZONE  INSTANCE-TEMPLATE  STATE
              web-1  a     one                Available
              and 2 more; see `slipway get machines`
            """);
  }

  @Test
  void treeShowsWhatAClusterOwnsAndRunsAndWhatIsMissing() {
    Resource cluster = resource("Cluster", "edge", "{}");
    serve(
        cluster,
        resource("Machine", "elsewhere", "spec: {clusterRef: other}"),
        resource("MachinePool", "web", "spec: {clusterRef: edge, instanceTemplate: one}"),
        resource(
            "Machine",
            "web-1",
            "{spec: {clusterRef: edge}, metadata: {ownerReferences: [{kind: MachinePool, name: web, uid: MachinePool-web}]}}"),
        resource(
            "HostClaim",
            "web-1",
            "{status: {hostRef: {name: host-1, namespace: default}}, metadata: {ownerReferences: [{kind: Machine, name: web-1, uid: Machine-web-1}]}}"),
        Samples.resource("Host", "host-1", "h", 1, Samples.waiting(1, "No BMC")),
        resource("AddonSet", "base", "spec: {clusterRef: edge}"),
        resource(
            "Application",
            "shop",
            "spec: {clusterRef: edge, dependsOn: [{kind: AddonSet, name: base}]}"));
    gateway.on(IN_NAMESPACE + "clusters/edge", json(200, cluster));

    assertThat(gateway.run(TreeCommand::new, "cluster", "edge").out())
        .isEqualTo(
            """
            NAME                             READY  PHASE       WAITING FOR
            Cluster edge                     yes    Ready
            ├─ MachinePool web               yes    Ready
            │  ├─ needs MachineTemplate one  no     NotFound    Someone to apply it
            │  └─ Machine web-1              yes    Ready
            │     └─ HostClaim web-1         yes    Ready
            │        └─ needs Host host-1    no     Connecting  No BMC
            ├─ runs AddonSet base            yes    Ready
            └─ runs Application shop         yes    Ready
               └─ needs AddonSet base        yes    Ready
            """);
    assertThat(gateway.requests).doesNotHaveDuplicates();
  }

  private void serve(Resource... all) {
    Kinds.ALL.forEach(
        kind ->
            gateway.on(
                IN_NAMESPACE + kind.plural(),
                json(
                    200,
                    new Page<>(
                        Stream.of(all).filter(each -> each.kind().equals(kind.name())).toList(),
                        null))));
  }

  private static HttpHandler acceptedForPool(String actionId) {
    return json(
        200,
        new Accepted(
            List.of(
                new Accepted.Item(
                    "MachinePool",
                    "default",
                    "web",
                    "MachinePool-web",
                    2L,
                    Accepted.Effect.UPDATED,
                    actionId)),
            false));
  }

  /** A Ready resource, with more fields in its metadata, spec or status. */
  private static Resource resource(String kind, String name, String more) {
    ObjectNode json =
        (ObjectNode)
            Json.tree(Samples.resource(kind, name, kind + "-" + name, 1, Samples.ready(1)));
    Documents.read(more)
        .get(0)
        .content()
        .properties()
        .forEach(
            part -> json.withObjectProperty(part.getKey()).setAll((ObjectNode) part.getValue()));
    return Json.read(json, Resource.class);
  }
}
