package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.LAB;
import static dev.slipway.cli.command.ScriptedGateway.LABS;
import static dev.slipway.cli.command.ScriptedGateway.SYNCED;
import static dev.slipway.cli.command.ScriptedGateway.accepted;
import static dev.slipway.cli.command.ScriptedGateway.added;
import static dev.slipway.cli.command.ScriptedGateway.events;
import static dev.slipway.cli.command.ScriptedGateway.eventsThenCrash;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static dev.slipway.cli.command.ScriptedGateway.modified;
import static dev.slipway.cli.command.ScriptedGateway.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.action.ApproveCommand;
import dev.slipway.cli.command.action.SyncCommand;
import dev.slipway.cli.command.apply.ApplyCommand;
import dev.slipway.cli.command.apply.DeleteCommand;
import dev.slipway.cli.command.read.GetCommand;
import dev.slipway.cli.command.read.WaitCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.WatchEvent;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class WaitingTest {
  private static final String APPLY = "POST /apply?namespace=default";
  private static final String WATCH = "GET " + LAB + "?watch=true";
  private static final Resource CONNECTING = Samples.lab(2, Samples.waiting(2, "No answer"));
  private static final Resource READY = Samples.lab(2, Samples.ready(2));
  private static final HeldPlan PLAN = new HeldPlan("d1", "prune 1", List.of("Namespace/shop"));

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @BeforeEach
  void acceptGenerationTwo() {
    gateway.on(APPLY, accepted(Accepted.Effect.UPDATED, 2, null));
  }

  @Test
  void applyPrintsALineForEachChangeUntilItsGenerationIsReady() {
    gateway.on(
        WATCH,
        events(
            added(Samples.lab(2, Samples.ready(1))),
            SYNCED,
            modified(CONNECTING),
            modified(CONNECTING),
            modified(READY)));

    Ran ran = applyAndWait();

    assertThat(ran.exitCode()).isZero();
    assertThat(ran.out().replaceAll("\\[.*\\] ", "").lines())
        .containsExactly(
            "ExternalCluster lab updated",
            "ExternalCluster lab: Pending: Waiting for the service that owns this ExternalCluster to act on generation 2",
            "ExternalCluster lab: Connecting: No answer",
            "ExternalCluster lab: Ready");
  }

  @Test
  void aPipeGetsNoLineWhenOnlyTheDetailOfAMessageChanges() {
    gateway.on(
        WATCH,
        events(
            added(waiting("0 of 2 are Ready. a: booting. b: booting")),
            SYNCED,
            modified(waiting("0 of 2 are Ready. a: joining. b: booting")),
            modified(waiting("1 of 2 are Ready. b: booting")),
            modified(waiting("Waiting for b: booting")),
            modified(waiting("Waiting for b: joining")),
            modified(READY)));

    assertThat(applyAndWait().out().replaceAll("\\[.*\\] ", "").lines())
        .containsExactly(
            "ExternalCluster lab updated",
            "ExternalCluster lab: Connecting: 0 of 2 are Ready",
            "ExternalCluster lab: Connecting: 1 of 2 are Ready",
            "ExternalCluster lab: Connecting: Waiting for b: booting",
            "ExternalCluster lab: Ready");
  }

  @Test
  void aPipeGetsALineWhenOnlyTheReasonChanges() {
    Condition refused =
        new Condition(
            "Ready", Condition.Truth.FALSE, "Refused", "lab: refused", null, Samples.THEN);
    Status status = new Status(2, "Connecting", List.of(refused), null, List.of(), Json.object());
    gateway.on(
        WATCH,
        events(
            added(waiting("lab: no answer")),
            SYNCED,
            modified(Samples.lab(2, status)),
            modified(READY)));

    assertThat(applyAndWait().out()).containsSubsequence("lab: no answer", "lab: refused");
  }

  @Test
  void aLongMessageIsCutInAPipeAndWholeAfterATimeout() {
    String message = "The server said " + "no, ".repeat(100) + "never";
    gateway.on(WATCH, events(added(waiting(message)), SYNCED));

    Ran ran = gateway.run(ApplyCommand::new, "-f", "-", "--wait", "--timeout", "2s");

    assertThat(ran.out().lines()).allMatch(line -> line.length() < 125);
    assertThat(ran.out()).contains("Connecting: The server said no, ").endsWith("no,...\n");
    assertFailed(ran, message);
  }

  @Test
  void resourcesOfOneKindShareAWatchAndSecretsNeedNone() {
    List<Accepted.Item> items =
        List.of(
            new Accepted.Item("Secret", "default", "s", null, null, Accepted.Effect.CREATED, null),
            new Accepted.Item(
                "ExternalCluster", "default", "lab", "u1", 2L, Accepted.Effect.CREATED, null),
            new Accepted.Item(
                "ExternalCluster", "default", "two", "u2", 1L, Accepted.Effect.CREATED, null));
    gateway.on(APPLY, json(200, new Accepted(items, false)));
    Resource stranger =
        Samples.resource("ExternalCluster", "other", "u3", 1, Samples.waiting(1, "x"));
    Resource two = Samples.resource("ExternalCluster", "two", "u2", 1, Samples.ready(1));
    gateway.on(
        "GET " + LABS + "?watch=true", events(added(stranger), added(READY), added(two), SYNCED));

    assertThat(applyAndWait().exitCode()).isZero();
    assertThat(gateway.requests).hasSize(2);
  }

  @Test
  void aWaitOutlivesARestartOfTheGateway() {
    gateway.on(
        WATCH,
        eventsThenCrash(added(CONNECTING), SYNCED),
        text(503, "starting"),
        ScriptedGateway.hangUp(),
        events(added(READY), SYNCED));

    Ran ran = applyAndWait();

    assertThat(ran.exitCode()).isZero();
    assertThat(ran.err()).containsOnlyOnce("Lost the gateway");
  }

  @Test
  void aDeletionDuringAnOutageIsNoticed() {
    gateway.on(WATCH, eventsThenCrash(added(CONNECTING), SYNCED), events(SYNCED));

    assertFailed(applyAndWait(), "ExternalCluster lab: it was deleted while it was waited for");
  }

  @Test
  void anotherResourceOfTheSameNameDoesNotCount() {
    gateway.on(
        WATCH,
        events(
            added(Samples.resource("ExternalCluster", "lab", "u9", 2, Samples.ready(2))), SYNCED));

    assertFailed(applyAndWait(), "it was deleted");
  }

  @Test
  void aRefusedTokenEndsAWaitAtOnce() {
    gateway.on(WATCH, eventsThenCrash(added(CONNECTING), SYNCED), text(401, "no"));

    assertFailed(applyAndWait(), "does not accept the token");
  }

  @Test
  void aTimeoutSaysWhatIsWaitedForSinceWhenAndWhatToDo() {
    gateway.on("GET " + LAB, json(200, CONNECTING));
    gateway.on(WATCH, events(added(CONNECTING), SYNCED));

    assertFailed(
        gateway.run(WaitCommand::new, "externalcluster", "lab", "--timeout", "2s"),
        "timed out after 2s",
        "ExternalCluster lab (Connecting): No answer",
        "Since: 2026-03-01T10:00:00Z",
        "Advice: Check the cable.");
  }

  @Test
  void waitingForWhatDoesNotExistFailsWithoutAWatch() {
    assertFailed(gateway.run(WaitCommand::new, "externalcluster", "lab"), "nothing at");
    assertThat(gateway.requests).hasSize(1);
  }

  @Test
  void deleteWaitsUntilTheResourceIsGone() {
    gateway.on("DELETE " + LAB, accepted(Accepted.Effect.DELETING, 2, null));
    gateway.on(
        WATCH,
        events(added(CONNECTING), SYNCED, new WatchEvent(WatchEvent.Type.DELETED, CONNECTING)));

    Ran ran = gateway.run(DeleteCommand::new, "externalcluster", "lab", "--wait");

    assertThat(ran.exitCode()).isZero();
    assertThat(ran.out()).containsSubsequence("lab deleting", "No answer", "lab: Deleted");
  }

  @Test
  void whatIsOrphanedMayBeGoneBeforeTheWatchStarts() {
    gateway.on("DELETE " + LAB + "?orphan=true", accepted(Accepted.Effect.ORPHANED, 2, null));
    gateway.on(WATCH, events(SYNCED));

    assertThat(
            gateway
                .run(DeleteCommand::new, "externalcluster", "lab", "--orphan", "--wait")
                .exitCode())
        .isZero();
  }

  @Test
  void anActionReportsTheAnswerToItsOwnId() {
    gateway.on("POST " + LAB + "/actions/sync", accepted(Accepted.Effect.REQUESTED, 1, "mine"));
    var theirs =
        new Action.Acknowledgement(
            "theirs", Action.Verb.SYNC, true, null, null, null, null, null, null);
    var mine =
        new Action.Acknowledgement(
            "mine", Action.Verb.SYNC, false, "it is suspended", null, null, null, null, null);
    gateway.on(
        WATCH,
        events(
            added(Samples.lab(1, Samples.holding(null, theirs))),
            SYNCED,
            modified(Samples.lab(1, Samples.holding(null, theirs, mine)))));

    assertFailed(
        gateway.run(SyncCommand::new, "externalcluster", "lab"),
        "sync was not accepted: it is suspended");
  }

  @Test
  void approveShowsThePlanAndSendsItsDigest() {
    gateway.on("GET " + LAB, json(200, Samples.lab(1, Samples.holding(PLAN))));
    gateway.on(
        "POST " + LAB + "/actions/approve?digest=d1", accepted(Accepted.Effect.REQUESTED, 1, "a"));
    var answer =
        new Action.Acknowledgement(
            "a", Action.Verb.APPROVE, true, null, null, null, null, null, null);
    gateway.on(WATCH, events(added(Samples.lab(1, Samples.holding(null, answer))), SYNCED));

    assertThat(gateway.run(ApproveCommand::new, "externalcluster", "lab"))
        .isEqualTo(
            new Ran(
                0,
                "Held for approval (digest d1): prune 1\n  Namespace/shop\nExternalCluster lab: approve accepted\n",
                ""));
  }

  @Test
  void approveSendsNothingWithoutThePlanThatWasReviewed() {
    gateway.on("GET " + LAB, json(200, Samples.lab(1, Samples.holding(PLAN))), json(200, READY));

    assertFailed(
        gateway.run(ApproveCommand::new, "externalcluster", "lab", "--digest", "d0"),
        "now d1, not d0");
    assertFailed(gateway.run(ApproveCommand::new, "externalcluster", "lab"), "holds nothing");
    assertThat(gateway.requests).allMatch(request -> request.line().startsWith("GET"));
  }

  @Test
  void getWatchRepeatsNothingAndMissesNoDeletionAcrossAReconnect() throws InterruptedException {
    Resource two = Samples.resource("ExternalCluster", "two", "u2", 1, Samples.ready(1));
    gateway.on(
        "GET " + LABS + "?watch=true",
        eventsThenCrash(added(READY), added(two), SYNCED),
        events(added(READY), SYNCED));
    Thread command = new Thread(() -> gateway.run(GetCommand::new, "externalclusters", "--watch"));

    command.start();
    try {
      await().until(() -> gateway.out.toString(UTF_8).contains("Gone"));
    } finally {
      command.interrupt();
      command.join();
    }

    assertThat(gateway.out.toString(UTF_8).lines().map(line -> line.substring(0, 18).strip()))
        .containsExactly(
            "NAME  READY  PHASE", "lab   yes    Ready", "two   yes    Ready", "two   -      Gone");
  }

  private static Resource waiting(String message) {
    return Samples.lab(2, Samples.waiting(2, message));
  }

  private Ran applyAndWait() {
    return gateway.run(ApplyCommand::new, "-f", "-", "--wait");
  }

  private static void assertFailed(Ran ran, String... said) {
    assertThat(ran.err()).contains(said);
    assertThat(ran.exitCode()).isEqualTo(1);
  }
}
