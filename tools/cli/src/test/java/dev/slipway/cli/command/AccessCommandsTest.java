package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.json;
import static dev.slipway.cli.command.ScriptedGateway.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.command.access.AuditCommand;
import dev.slipway.cli.command.access.KubeconfigCommand;
import dev.slipway.cli.command.access.TokenCommand;
import dev.slipway.cli.command.access.TokenCreateCommand;
import dev.slipway.cli.command.access.TokenListCommand;
import dev.slipway.cli.command.access.WhoamiCommand;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.NamedToken;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AccessCommandsTest {
  private static final Instant THEN = Instant.parse("2020-01-02T03:04:05.678Z");
  private static final NamedToken CI =
      new NamedToken(
          "shop", "ci", Grant.of(Role.OPERATOR, "shop", "lab"), "root", THEN, THEN, false);

  private final ScriptedGateway gateway = new ScriptedGateway();

  @AfterEach
  void stopGateway() {
    gateway.close();
  }

  @Test
  void aNewTokensValueIsAloneOnStandardOutput() {
    gateway.on("POST /namespaces/shop/tokens", json(200, new NamedToken.Issued(CI, "the-value")));

    ScriptedGateway.Ran ran =
        gateway.run(
            TokenCreateCommand::new,
            "ci",
            "-n",
            "shop",
            "--role=OPERATOR",
            "--also-in=lab",
            "--ttl=1h");

    assertThat(ran.out()).isEqualTo("the-value\n");
    assertThat(ran.err()).contains("operator in shop, lab").doesNotContain("the-value");
    assertThat(gateway.requests.get(0).body())
        .isEqualTo("{\"name\":\"ci\",\"role\":\"operator\",\"alsoIn\":[\"lab\"],\"ttl\":\"1h\"}");
  }

  @Test
  void listsAndRevokesTokens() {
    gateway.on("GET /tokens", json(200, new Page<>(List.of(CI), null)));
    gateway.on("DELETE /namespaces/shop/tokens/ci", json(200, CI));

    assertThat(gateway.run(TokenListCommand::new, "-A").out())
        .contains("shop       ci    operator in shop, lab  expired  root");
    assertThat(gateway.run(TokenCommand.Revoke::new, "ci", "-n", "shop").out())
        .isEqualTo("Token ci revoked\n");
  }

  @Test
  void readsMoreOfTheTrailThanOnePageHolds() {
    AuditEntry entry =
        new AuditEntry(THEN, "root", "rest", "updated", "Cluster", "default", "edge", 2L, "spec.a");
    String first = "GET /namespaces/default/audit?kind=Cluster&name=edge&who=root&limit=1000";
    gateway.on(first, json(200, new Page<>(List.of(entry), "7")));
    gateway.on(first + "&continue=7", json(200, new Page<>(List.of(entry), null)));

    assertThat(
            gateway
                .run(AuditCommand::new, "cluster", "edge", "--who=root", "--limit=5000")
                .out()
                .lines())
        .hasSize(3)
        .endsWith("2020-01-02T03:04:05Z  root  rest  updated  Cluster edge  spec.a");
  }

  @Test
  void tellsWhoseTheTokenIsOrWhyItIsNoGood() {
    gateway.on(
        "GET /whoami",
        json(200, Map.of("name", "root", "grants", List.of(Grant.of(Role.ADMIN, "*")))),
        json(401, Problem.of(401, "Unauthorized", "the token expired")));

    assertThat(gateway.run(WhoamiCommand::new).out())
        .isEqualTo("root\n  admin in every namespace\n");
    assertThat(gateway.run(WhoamiCommand::new).err()).contains("(the token expired)");
  }

  @Test
  void asksForCredentialsOfTheGivenLife() {
    gateway.on("GET /namespaces/default/clusters/edge/kubeconfig?ttl=8h", text(200, "a: b\n"));

    assertThat(gateway.run(KubeconfigCommand::new, "edge", "--ttl=8h").out()).isEqualTo("a: b\n");
  }

  @Test
  void asksForAKubeconfigOfTheGivenRole() {
    gateway.on("GET /namespaces/default/clusters/edge/kubeconfig?role=view", text(200, "a: b\n"));

    assertThat(gateway.run(KubeconfigCommand::new, "edge", "--role=VIEW").out())
        .isEqualTo("a: b\n");
    assertThat(gateway.run(KubeconfigCommand::new, "edge", "--role=root").exitCode()).isEqualTo(2);
  }
}
