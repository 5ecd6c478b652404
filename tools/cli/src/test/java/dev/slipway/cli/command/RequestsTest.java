package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.LAB;
import static dev.slipway.cli.command.ScriptedGateway.LABS;
import static dev.slipway.cli.command.ScriptedGateway.accepted;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static dev.slipway.cli.command.ScriptedGateway.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.access.KubeconfigCommand;
import dev.slipway.cli.command.apply.ApplyCommand;
import dev.slipway.cli.command.apply.ValidateCommand;
import dev.slipway.cli.command.read.DescribeCommand;
import dev.slipway.cli.command.read.GetCommand;
import dev.slipway.cli.command.read.ResultsCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.apply.ApplyResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class RequestsTest {
  private static final String APPLY = "POST /apply?namespace=default";
  private static final Resource READY = Samples.lab(1, Samples.ready(1));

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void applySendsEveryDocumentInOneRequest() {
    gateway.stdin += "---\n" + Samples.externalCluster("two");
    gateway.on(
        "POST /apply?namespace=shop&dryRun=true", accepted(Accepted.Effect.CREATED, 1, null));

    assertThat(gateway.run(ApplyCommand::new, "-f", "-", "-n", "shop", "--dry-run"))
        .isEqualTo(new Ran(0, "ExternalCluster default/lab created\n", ""));
    assertThat(gateway.requests).hasSize(1);
    assertThat(gateway.requests.get(0).authorization()).isEqualTo("Bearer the-token");
    assertThat(Json.read(gateway.requests.get(0).body(), JsonNode.class)).hasSize(2);
  }

  @Test
  void whatFailsOfflineIsNeverSent() {
    gateway.stdin += "  colour: red\n";

    Ran ran = gateway.run(ApplyCommand::new, "-f", "-");

    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(ran.err()).startsWith("<stdin>:7: ExternalCluster lab: spec.colour: ");
    assertThat(gateway.run(ValidateCommand::new, "-f", "-").exitCode()).isEqualTo(1);
    assertThat(gateway.requests).isEmpty();
  }

  @Test
  void theServersViolationsGetTheirFileAndLine() {
    gateway.stdin += "---\n" + Samples.externalCluster("two");
    Violation taken =
        new Violation(1, "ExternalCluster two", "metadata.name", "/metadata/name", 1, "is taken");
    gateway.on(APPLY, json(422, Problem.invalid(List.of(taken))));

    assertThat(gateway.run(ApplyCommand::new, "-f", "-"))
        .isEqualTo(
            new Ran(
                1,
                "",
                "<stdin>:11: ExternalCluster two: metadata.name: is taken\nslipway: 1 fault; nothing was applied\n"));
  }

  @Test
  void aWriteWhoseAnswerIsLostIsNotSentAgain() {
    gateway.on(APPLY, ScriptedGateway.hangUp());

    assertOneLine(gateway.run(ApplyCommand::new, "-f", "-"), "may have been accepted");
    assertThat(gateway.requests).hasSize(1);
  }

  @Test
  void getFollowsEveryPage() {
    String list = "GET " + LABS + "?labelSelector=a%20in%20%28b%2Cc%29";
    gateway.on(list, json(200, new Page<>(List.of(READY), "x&y")));
    gateway.on(list + "&continue=x%26y", json(200, new Page<>(List.of(READY), null)));

    Ran ran = gateway.run(GetCommand::new, "EXTERNALCLUSTERS", "-l", "a in (b,c)", "-o", "json");

    assertThat(
            Json.same(Json.read(ran.out(), JsonNode.class), Map.of("items", List.of(READY, READY))))
        .isTrue();
  }

  @Test
  void anEmptyListIsAMessageOrEmptyItems() {
    gateway.on("GET " + LABS, json(200, new Page<>(List.of(), null)));

    assertThat(gateway.run(GetCommand::new, "externalcluster"))
        .isEqualTo(new Ran(0, "", "No ExternalCluster in namespace default.\n"));
    assertThat(gateway.run(GetCommand::new, "externalcluster", "-o", "yaml"))
        .isEqualTo(new Ran(0, "items: []\n", ""));
  }

  @Test
  void resultsAsJsonIsTheBareEnvelope() {
    gateway.on(
        "GET " + LAB + "/results?limit=1",
        json(200, new Page<>(List.of(Samples.result("new")), "more")));

    Ran ran = gateway.run(ResultsCommand::new, "externalcluster", "lab", "-o", "json");

    assertThat(Json.read(ran.out(), ApplyResult.class)).isEqualTo(Samples.result("new"));
  }

  @Test
  void noResultYetIsNeverAnEmptyEnvelope() {
    gateway.on("GET " + LAB + "/results?limit=1", json(200, new Page<>(List.of(), null)));

    assertOneLine(
        gateway.run(ResultsCommand::new, "externalcluster", "lab", "-o", "json"), "no result yet");
  }

  @Test
  void theServersTextCannotSteerTheTerminal() {
    gateway.on("GET " + LAB, json(200, Samples.lab(1, Samples.waiting(1, "\033[2Jgone"))));
    gateway.on("GET " + LAB + "/results?limit=3", json(200, new Page<>(List.of(), null)));

    assertThat(gateway.run(DescribeCommand::new, "externalcluster", "lab").out())
        .contains("\\u001b[2Jgone")
        .doesNotContain("\033");
  }

  @Test
  void credentialsArePrintedAsTheyAreOrAsJson() {
    gateway.on("GET /namespaces/default/clusters/edge/kubeconfig", text(200, "kind:   Config\n"));

    assertThat(gateway.run(KubeconfigCommand::new, "edge").out()).isEqualTo("kind:   Config\n");
    assertThat(gateway.run(KubeconfigCommand::new, "edge", "-o", "json").out())
        .isEqualTo("{\n  \"kind\": \"Config\"\n}\n");
  }

  @ParameterizedTest
  @CsvSource({
    "401, x, set SLIPWAY_TOKEN",
    "200, <html>, check SLIPWAY_URL",
    "200, {}, check SLIPWAY_URL",
    "404, <html>, check SLIPWAY_URL",
    "302, x, check SLIPWAY_URL",
    "502, <html>, HTTP 502",
    "403, '{\"detail\":\"not yours\"}', not yours"
  })
  void aBadAnswerIsOneLineThatSaysWhatToDo(int status, String body, String advice) {
    gateway.on("GET " + LABS, text(status, body));
    gateway.on(APPLY, text(status, body));

    assertOneLine(gateway.run(GetCommand::new, "externalclusters"), advice);
    assertOneLine(gateway.run(ApplyCommand::new, "-f", "-"), advice);
  }

  @Test
  void anUnreachableServerIsOneLineThatSaysWhatToDo() {
    gateway.close();

    assertOneLine(gateway.run(GetCommand::new, "hosts"), "start it with `slipway up`");
    assertOneLine(gateway.run(GetCommand::new, "hosts", "--watch"), "start it with `slipway up`");
  }

  @Test
  void withNoServerNamedAndNoneStartedItSaysHowToGetOne(@TempDir Path folder) {
    gateway.environment.clear();
    gateway.environment.put("SLIPWAY_DIR", folder.toString());

    assertOneLine(gateway.run(GetCommand::new, "hosts"), "run `slipway up`, or set SLIPWAY_URL");
  }

  @ParameterizedTest
  @CsvSource({"SLIPWAY_TOKEN, ''", "SLIPWAY_TOKEN, s3cret s3cret", "SLIPWAY_URL, s3cret"})
  void aBadVariableIsNamedButNotQuoted(String variable, String value) {
    gateway.environment.put(variable, value);

    Ran ran = gateway.run(GetCommand::new, "hosts");

    assertOneLine(ran, variable);
    assertThat(ran.err()).doesNotContain("s3cret");
    assertThat(gateway.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "clustr",
        "hosts ..",
        "hosts -n a/b",
        "hosts -o xml",
        "hosts -l a=(",
        "hosts h -l a=b",
        "hosts h -A",
        "hosts h --not-ready",
        "hosts, h",
        "all h",
        "host/a b",
        "host a host/b",
        "hosts -o jsonpath={.a",
        "hosts -o jsonpath="
      })
  void wrongUsageExitsWithTwoAndSendsNothing(String arguments) {
    assertThat(gateway.run(GetCommand::new, arguments.split(" ", -1)).exitCode()).isEqualTo(2);
    assertThat(gateway.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--timeout 5m", "--wait --timeout 5", "--wait --dry-run"})
  void anOptionThatCannotTakeEffectIsWrongUsage(String options) {
    assertThat(gateway.run(ApplyCommand::new, ("-f - " + options).split(" ", -1)).exitCode())
        .isEqualTo(2);
  }

  private static void assertOneLine(Ran ran, String said) {
    assertThat(ran.err()).contains(said).hasLineCount(1);
    assertThat(ran.out()).isEmpty();
    assertThat(ran.exitCode()).isEqualTo(1);
  }
}
