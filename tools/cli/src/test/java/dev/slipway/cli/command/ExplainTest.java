package dev.slipway.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.offline.CrdsCommand;
import dev.slipway.cli.command.offline.ExplainCommand;
import dev.slipway.cli.command.offline.SchemaCommand;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.Crds;
import dev.slipway.model.schema.Schemas;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainTest {
  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void describesAFieldAndThoseWithinIt() {
    assertThat(explain("clusters.spec.controlPlaneEndpoint").out())
        .isEqualTo(
            """
            Cluster.spec.controlPlaneEndpoint <object>, required

              Where the Kubernetes API answers.

            Fields:
              host <text>, required
                  The name or address of your VIP or load balancer.
              port <integer>, default 6443
                  Its port.
              vip <boolean>
                  The control planes hold `host` themselves, on their first link.
            """);
    assertThat(gateway.requests).isEmpty();
  }

  @Test
  void looksThroughListsAndIntoTheStatusAndTakesSpecForGranted() {
    assertThat(explain("addonset.releases.timeout").out())
        .startsWith("AddonSet.spec.releases.timeout <duration>, default \"10m\"");
    assertThat(explain("machine.role").out())
        .contains("<controlplane | worker>, required, immutable");
    assertThat(explain("machine.status.nodeName").exitCode()).isZero();
    assertThat(explain("machine.role", "-o", "json").out()).contains("\"enum\"");
  }

  @ParameterizedTest
  @CsvSource({
    "clustr, Cluster",
    "cluster.spec.talosVersoin, talosVersion",
    "cluster.talosImage.ulr, url"
  })
  void aWrongWordGetsTheNearestKnownOne(String path, String nearest) {
    Ran ran = explain(path);

    assertThat(ran.exitCode()).isEqualTo(2);
    assertThat(ran.err()).contains("did you mean \"" + nearest + "\"?");
  }

  @Test
  void coversEveryKind() {
    assertThat(explain().out()).contains(Kinds.names());
    for (String kind : Kinds.names()) {
      assertThat(explain(kind, "--recursive").out()).contains("\n    observedGeneration <integer>");
    }
  }

  @Test
  void printsSchemasAndCrdsThatReadBackAsTheyWereMade() {
    assertThat(Json.read(gateway.run(SchemaCommand::new, "machine").out(), JsonNode.class))
        .isEqualTo(Schemas.forEditors(Kinds.MACHINE));
    assertThat(gateway.run(SchemaCommand::new, "host").exitCode()).isEqualTo(2);
    assertThat(
            Json.same(
                Documents.read(gateway.run(CrdsCommand::new).out()).stream()
                    .map(Document::content)
                    .toList(),
                Crds.all()))
        .isTrue();
  }

  private Ran explain(String... arguments) {
    return gateway.run(ExplainCommand::new, arguments);
  }
}
