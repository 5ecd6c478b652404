package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.SYNCED;
import static dev.slipway.cli.command.ScriptedGateway.added;
import static dev.slipway.cli.command.ScriptedGateway.events;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.action.AbortCommand;
import dev.slipway.cli.command.action.PromoteCommand;
import dev.slipway.cli.command.apply.ValidateCommand;
import dev.slipway.cli.printer.DescribePrinter;
import dev.slipway.cli.printer.Samples;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitState;
import dev.slipway.model.Action;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class RolloutCommandsTest {
  private static final String LIVE = "POST /diff?namespace=default&live=true";
  private static final String POLICY =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: PromotionPolicy
      metadata: {name: standard}
      spec:
        steps: [{weight: 10}]
        objectives:
          - {name: errors, bad: b, total: t, max: 0.01}
          - {name: latency, query: q, max: 1}
      """;

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void promoteAndAbortGoToTheRolloutAndReportItsAnswer() {
    String path = "POST /namespaces/default/rollouts/lab/actions/";
    gateway.on(path + "promote", ScriptedGateway.accepted(Accepted.Effect.REQUESTED, 1, "a"));
    gateway.on(path + "abort", ScriptedGateway.accepted(Accepted.Effect.REQUESTED, 1, "b"));
    Status answers =
        Samples.holding(
            null,
            new Action.Acknowledgement(
                "a", Action.Verb.PROMOTE, true, null, null, null, null, null, null),
            new Action.Acknowledgement(
                "b", Action.Verb.ABORT, false, "it has ended", null, null, null, null, null));
    gateway.on(
        "GET /namespaces/default/externalclusters/lab?watch=true",
        events(added(Samples.lab(1, answers)), SYNCED));

    assertThat(gateway.run(PromoteCommand::new, "lab"))
        .isEqualTo(new Ran(0, "Rollout lab: promote accepted\n", ""));
    Ran late = gateway.run(AbortCommand::new, "lab");
    assertThat(late.exitCode()).isEqualTo(1);
    assertThat(late.err()).contains("abort was not accepted: it has ended");
  }

  @Test
  void validateLiveFailsOnAFaultAndOnlyTellsOfALackOfData() {
    gateway.stdin = POLICY;
    gateway.on(LIVE, json(200, tried(Preview.Impact.HELD)), json(200, tried(Preview.Impact.FAIL)));
    String line = "<stdin>:8: PromotionPolicy standard: spec.objectives[1]: why\n";

    assertThat(gateway.run(ValidateCommand::new, "-f", "-", "--live"))
        .isEqualTo(new Ran(0, "", line + "2 objectives tried, 1 warning\n1 resource is valid\n"));
    assertThat(gateway.run(ValidateCommand::new, "-f", "-", "--live"))
        .isEqualTo(new Ran(1, "", line + "slipway: 1 fault; the input is not valid\n"));
  }

  @Test
  void validateLivePrintsAReplayThatWentWellAndCountsNoWarning() {
    gateway.stdin = POLICY;
    gateway.on(LIVE, json(200, tried("Replay", Preview.Impact.NOTE)));

    assertThat(gateway.run(ValidateCommand::new, "-f", "-", "--live").err())
        .contains("PromotionPolicy standard: spec: why\n2 objectives tried, 0 warnings");
  }

  @Test
  void aWaitGoesOnWhileStableDoesNotRunWhatHasPassed() {
    ObjectNode json = (ObjectNode) Json.tree(rolledBack());
    json.withObject("/status")
        .put("phase", "Promoting")
        .withObject("/outcome")
        .put("result", "Promoted");

    assertThat(
            new WaitCondition.Ready()
                .evaluate(Json.read(json, Resource.class), new WaitState.Reached("")))
        .isInstanceOf(WaitState.Waiting.class);
  }

  @Test
  void describeShowsStepsReadingsBoundsAndVerdicts() {
    assertThat(DescribePrinter.lines(rolledBack(), List.of(), Samples.THEN.plusSeconds(5)))
        .containsSubsequence(
            "  1  weight 10%  2m  RolledBack (ObjectiveFailed)",
            "  2  approval",
            "Objective errors, max 0.01:",
            "  AGE  STEP  TARGET    VALUE  BOUNDS          BAD/TOTAL  STABLE  VERDICT",
            "  5s   1     shop/web  0.1    0.04123 to 0.2  15/150     -       Fail (OverBudget)",
            "  15 of 150 were bad",
            "  Errors were steady");
  }

  @Test
  void describeSaysWhatARunningStepGivesTheCanary() {
    assertThat(running("MachinePool", "weight: 25"))
        .anyMatch(line -> line.endsWith("running for 5s, with 25% of the members"));
    assertThat(running("Application", "shadow: true"))
        .anyMatch(line -> line.endsWith("running for 5s, with a copy of the traffic"));
  }

  @Test
  void aWaitEndsWithARollback() {
    assertThat(new WaitCondition.Ready().evaluate(rolledBack(), new WaitState.Reached("")))
        .isEqualTo(new WaitState.Failed("Step 1 failed"));
  }

  private static Diff tried(Preview.Impact impact) {
    return tried("Objective", impact);
  }

  private static Diff tried(String kind, Preview.Impact impact) {
    var change = new Preview.Change(ApplyRef.of(kind, "latency"), impact, "why", null);
    return new Diff(
        List.of(
            new Diff.Item(
                "PromotionPolicy",
                "default",
                "standard",
                Accepted.Effect.CREATED,
                List.of(),
                List.of(change),
                null)));
  }

  private static List<String> running(String kind, String traffic) {
    ObjectNode json = (ObjectNode) Json.tree(rolledBack());
    json.withObject("/spec").setAll(yaml("{subject: {kind: %s, name: s}}".formatted(kind)));
    json.withObject("/status").remove("outcome");
    json.withObject("/status")
        .put("stepStartedAt", Samples.THEN.toString())
        .<ObjectNode>set("canary", yaml("{reached: {step: 1, weight: 25}}"))
        .setAll(yaml("{steps: [{%s}], wanted: {step: 1, %s}}".formatted(traffic, traffic)));
    return DescribePrinter.lines(
        Json.read(json, Resource.class), List.of(), Samples.THEN.plusSeconds(5));
  }

  private static Resource rolledBack() {
    Resource rollout = Samples.resource("Rollout", "shop-1", "u", 1, Samples.waiting(1, "-"));
    ObjectNode json = (ObjectNode) Json.tree(rollout);
    json.set("spec", yaml("{policyRef: standard, stableRevision: a, canaryRevision: b}"));
    json.withObject("/status")
        .setAll(
            yaml(
                """
                phase: RolledBack
                steps: [{weight: 10, duration: 2m}, {approval: true}]
                wanted: {step: 1, weight: 10}
                outcome: {result: RolledBack, reason: ObjectiveFailed, message: Step 1 failed}
                objectives:
                  - name: errors
                    max: 0.01
                    forecast: {errors: Steady, past: 24h, expected: 1m, message: Errors were steady}
                    readings:
                      - {at: "2026-03-01T10:00:00Z", step: 1, target: shop/web, value: 0.1, lower: 0.041234, upper: 0.2,
                         bad: 15, total: 150, verdict: Fail, reason: OverBudget, message: 15 of 150 were bad}
                """));
    return Json.read(json, Resource.class);
  }

  private static ObjectNode yaml(String text) {
    return (ObjectNode) Documents.read(text).get(0).content();
  }
}
