package dev.slipway.reconciler.sync;

import static dev.slipway.model.kinds.promotion.RolloutStatus.Result.PROMOTED;
import static dev.slipway.model.kinds.promotion.RolloutStatus.Result.ROLLED_BACK;
import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static dev.slipway.reconciler.sync.TestCluster.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Action;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.PromotionStage;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.reconciler.source.git.TestRepository;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class CanaryTest extends CanaryFixture {
  @Test
  void aCanaryRunsBesideStableWithItsOwnConfigAndIsPromoted() throws Exception {
    install(null, configMap("old"));
    write("settings", settings("red"));
    write("login", login("swordfish"));
    write("more-0", configMap("new"));
    write("web", web(2, 4));
    String next = repository.commit();
    assertThat(diff())
        .containsExactlyInAnyOrder(
            "create settings-canary",
            "create login-canary",
            "create web-canary",
            "create new",
            "held settings",
            "held login",
            "held web",
            "held old");
    shop.askForSync();
    awaitRolloutOf(next);

    assertThat(step(1, 10, false)).isEqualTo(20);

    assertThat(imageOf("web")).isEqualTo("web:1");
    assertThat(imageOf(twin("web"))).isEqualTo("web:2");
    assertThat(deployed(twin("web")).findValue("envFrom").findValuesAsText("name"))
        .containsExactly(twin("settings"), twin("login"));
    assertThat(
            List.of(
                colourOf("settings"), colourOf(twin("settings")), colourOf("old"), colourOf("new")))
        .containsExactly("blue", "red", "blue", "blue");
    assertThat(List.of(password("login"), password(twin("login"))))
        .containsExactly("hunter2", "swordfish");
    shop.wake();
    assertThat(shop.status().revision()).isEqualTo(stable);
    assertThat(shop.status().sync()).isEqualTo(ApplicationStatus.SyncState.OUT_OF_SYNC);
    assertThat(shop.status().promotion())
        .isEqualTo(
            new ApplicationStatus.Promotion(
                PromotionStage.CANARY, next, shop.rollouts.newestName(), 20.0));
    assertThat(shop.status().history())
        .extracting(ApplicationStatus.Synced::revision)
        .containsExactly(stable);
    assertThat(diff())
        .containsExactlyInAnyOrder(
            "delete settings-canary",
            "delete login-canary",
            "delete web-canary",
            "held settings",
            "held login",
            "held web",
            "held old");

    assertThat(step(2, 50, false)).isEqualTo(50);
    shop.rollouts.decide(PROMOTED);
    shop.until(() -> imageOf("web").equals("web:2"));
    shop.wake();
    assertThat(replicasOf(twin("web"))).as("it serves until stable has rolled").isEqualTo(4);
    assertThat(canary().serves()).isTrue();
    awaitReady();

    assertThat(canary().serves()).isFalse();
    shop.rollouts.acknowledge();
    shop.wake();
    assertThat(shop.status().rollouts()).isEmpty();
    assertThat(shop.rollouts.newest().ended()).isNull();
    assertThat(canaryObjects()).isEmpty();
    assertThat(List.of(colourOf("settings"), password("login")))
        .containsExactly("red", "swordfish");
    assertThat(exists("old")).isFalse();
    assertThat(shop.status().promotion()).isNull();
    assertThat(shop.status().history().get(0))
        .extracting("revision", "trigger")
        .containsExactly(next, "promotion");
    for (String name : List.of(twin("web"), twin("settings"), twin("login"))) {
      assertThat(shop.changes()).containsSubsequence("created " + name, "pruned " + name);
    }
    assertThat(shop.stored())
        .doesNotContain(
            "swordfish", Base64.getEncoder().encodeToString("swordfish".getBytes(UTF_8)));
    assertThat(diff()).isEmpty();
  }

  @Test
  void aChartsPasswordAndChecksumsOutlastARestartInTheMiddleOfItsCanary() throws Throwable {
    String stamped =
        "{labels: {app: web}, annotations: {checksum: {{ randAlpha 9 | sha256sum | quote }} }}";
    write("Chart", "{apiVersion: v2, name: web, version: 1.0.0}");
    write("templates/settings", settings("blue"));
    write("templates/login", login("{{ randAlpha 9 | quote }} "));
    write("templates/web", web(1, 4).replace("{labels: {app: web}}", stamped));
    shop = application("shop", git());
    shop.promotion = new ApplicationSpec.Promotion("standard", null);
    push();
    awaitReady();
    JsonNode password = cluster.get(TestCluster.SECRET, ns, "login").path("data");
    write("templates/web", web(2, 4).replace("{labels: {app: web}}", stamped));
    write("templates/login", login("{{ randAlpha 9 | quote }}, added: {{ randAlpha 9 | quote }} "));
    awaitRolloutOf(push());
    step(1, 20, false);

    assertThat(writesOf(() -> restart(shop))).isEmpty();

    shop.rollouts.decide(PROMOTED);
    whilePodsStart(() -> imageOf("web").equals("web:2") && shop.report.readiness().holds());
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(cluster.get(TestCluster.SECRET, ns, "login").path("data").properties())
        .hasSize(2)
        .containsAll(password.properties());
  }

  @Test
  void aRejectedRevisionAtTheHeadIsNotTriedAgainUntilAPersonAsks() throws Exception {
    install(null);
    shop.act(Action.Verb.RETRY, List.of(), null);
    assertThat(shop.refusal).contains("no revision was rolled back");
    write("extra", configMap("extra"));
    String bad = release(2);
    step(1, 10, false);

    shop.rollouts.decide(ROLLED_BACK);
    awaitRejection();
    assertThat(canaryObjects()).isEmpty();
    assertThat(exists("extra")).isFalse();
    assertThat(shop.report.readiness().message()).contains(bad, "The test says so");
    assertThat(diff()).containsExactlyInAnyOrder("held extra", "held web");

    shop.restartOn(newEngine());
    repository.write("README.md", "Hello").commit();
    shop.sync();
    cluster.delete(DEPLOYMENT, ns, "web");
    shop.until(() -> imageOf("web").equals("web:1"));
    awaitRejection();
    assertThat(shop.status().revision()).isEqualTo(stable);
    assertThat(shop.rollouts.names).hasSize(1);

    shop.act(Action.Verb.RETRY, List.of(), null);
    shop.until(() -> shop.rollouts.names.size() == 2);
    assertThat(shop.rollouts.newest().canaryRevision()).isNotEqualTo(stable);
    shop.rollouts.decide(ROLLED_BACK);
    awaitRejection();

    write("web", web(1, 4));
    String reverted = push();
    awaitReady();
    assertThat(shop.status().revision()).isEqualTo(reverted);
    assertThat(shop.rollouts.names).hasSize(2);
  }

  @Test
  void aNewCommitAtTheLastStepStartsAtTheFirstWithOtherPods() throws Exception {
    install(null);
    write("extra", configMap("extra"));
    release(2);
    step(1, 10, false);
    step(2, 50, false);
    String extra = cluster.uid(CONFIG_MAP, ns, "extra");

    String third = release(3);

    RolloutSpec superseded = shop.rollouts.number(0);

    assertThat(superseded.ended())
        .isEqualTo(
            new RolloutSpec.Ended(
                RolloutSpec.Cause.SUPERSEDED, "The source has moved on to " + third));
    assertThat(canaryObjects()).isEmpty();
    assertThat(canary().reached()).isNull();
    assertThat(shop.rollouts.newest().stableRevision()).isEqualTo(stable);
    assertThat(shop.rollouts.newest().targets().get(0).canary())
        .isNotEqualTo(superseded.targets().get(0).canary());
    assertThat(step(1, 10, false)).isEqualTo(20);
    assertThat(List.of(imageOf("web"), imageOf(twin("web")))).containsExactly("web:1", "web:3");
    assertThat(cluster.uid(CONFIG_MAP, ns, "extra")).isEqualTo(extra);
  }

  @Test
  void whatASupersededRevisionBroughtGoesUnlessTheNextWantsIt() throws Exception {
    install(null);
    write("extra", configMap("extra"));
    release(2);
    assertThat(exists("extra")).isTrue();

    Files.delete(repository.folder().resolve("deploy/extra.yaml"));
    release(3);

    shop.until(() -> !exists("extra"));
  }

  @Test
  void aChangeThatNoPodSeesNeedsNoCanary() throws Exception {
    install(null, configMap("banner"));
    write("more-0", configMap("banner").replace("blue", "red"));
    write("settings", configMap("settings", "note: relabelled"));
    write("web", web(1, 6));
    String next = push();

    whilePodsStart(() -> shop.report.readiness().holds() && next.equals(shop.status().revision()));

    assertThat(replicasOf("web")).isEqualTo(6);
    assertThat(shop.rollouts.names).isEmpty();
    shop.act(Action.Verb.SYNC, List.of("Deployment/web"), null);
    assertThat(shop.refusal).contains("spec.promotion");
  }

  @Test
  void promotedConfigRestartsStableOnceEvenWithoutSelfHeal() throws Exception {
    install(null);
    shop.policy = TestApplication.policy(false, false, Duration.ofMinutes(10));
    write("login", login("swordfish"));
    write("smoke", job("smoke", "slipway.dev/hook: post-sync"));
    awaitRolloutOf(push());
    step(1, 10, false);
    assertThat(password("login")).isEqualTo("hunter2");

    shop.rollouts.decide(PROMOTED);
    shop.until(() -> deployed("web").at("/metadata/generation").asInt() == 2);
    shop.wake();
    assertThat(cluster.get(JOB, ns, "smoke").isMissingNode()).as("until it has restarted").isTrue();
    whilePodsStart(() -> !cluster.get(JOB, ns, "smoke").isMissingNode());
    cluster.finishJob(ns, "smoke", true);
    awaitReady();
    shop.sync();

    assertThat(password("login")).isEqualTo("swordfish");
    assertThat(
            deployed("web")
                .at("/spec/template/metadata/annotations/slipway.dev~1restarted-for")
                .asText())
        .isEqualTo(shop.rollouts.newestName());
    assertThat(deployed("web").at("/metadata/generation").asInt()).isEqualTo(2);
    assertThat(canaryObjects()).as("whatever sync.prune says").isEmpty();
  }

  @Test
  void aCanaryThatNeverGetsReadyOrIsRefusedIsRolledBack() throws Exception {
    install(null);
    shop.policy = TestApplication.policy(true, true, Duration.ofMillis(300));
    release(2);
    shop.rollouts.want(1, 10, false);
    shop.until(
        () -> {
          shop.wake();
          return shop.report.readiness().reason().equals("RevisionRejected");
        });
    assertThat(shop.rollouts.newest().ended().cause()).isEqualTo(RolloutSpec.Cause.FAILED);
    assertThat(shop.rollouts.newest().ended().message())
        .contains("not ready for step 1", twin("web"));
    assertThat(canary().reached()).isNull();

    // Only the copy is invalid: it is made anew, and a dry run passes over what is never updated.
    write(
        "web",
        web(3, 4)
            .replace("envFrom", "envForm")
            .replace(
                "slipway.dev/prune: \"false\"", "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"));
    awaitRolloutOf(push());
    shop.rollouts.want(1, 10, false);
    awaitRejection();
    assertThat(shop.report.readiness().message()).contains("refuses the canary", "envForm");
    assertThat(canaryObjects()).isEmpty();
    assertThat(imageOf("web")).isEqualTo("web:1");
  }

  @Test
  void stableGetsItsPodsBackBeforeTheCanaryGoes() throws Exception {
    install(null);
    release(2);
    assertThat(step(1, 80, false)).isEqualTo(80);
    assertThat(replicasOf("web")).isEqualTo(1);
    assertThat(shop.stored()).as("the stored name of its progress").contains("\"course\":");

    shop.dependOnUnready();
    shop.rollouts.decide(ROLLED_BACK);
    shop.until(() -> shop.report.facts().toString().contains("1 of 4 replicas are back"));

    assertThat(replicasOf("web")).isEqualTo(4);
    assertThat(canaryObjects()).containsExactly(twin("web"));
    whilePodsStart(() -> canaryObjects().isEmpty());
  }

  @Test
  void aRevisionThatStableCouldNotTakeIsRefusedBeforeAnyHookOrCanary() throws Exception {
    install(null, configMap("fixed") + "\nimmutable: true\n");
    String relabelled = web(2, 4).replace("{app: web}", "{app: web, tier: front}");
    write("web", relabelled);
    write("migrate", job("migrate", "slipway.dev/hook: pre-sync"));
    push();
    shop.awaitReason("RevisionRefused");

    assertThat(shop.report.readiness().message())
        .contains("web", "spec.selector cannot be changed");
    assertThat(cluster.get(JOB, ns, "migrate").isMissingNode()).isTrue();
    assertThat(diff()).contains("fail web").doesNotContain("create web-canary");

    write("web", web(2, 4));
    write("more-0", configMap("fixed").replace("blue", "red") + "\nimmutable: true\n");
    push();
    shop.until(() -> shop.report.readiness().message().contains("fixed"));
    assertThat(shop.rollouts.names).isEmpty();
    assertThat(imageOf("web")).isEqualTo("web:1");

    Files.delete(repository.folder().resolve("deploy/migrate.yaml"));
    write("more-0", configMap("fixed") + "\nimmutable: true\n");
    write(
        "web", relabelled.replace("slipway.dev/prune: \"false\"", "slipway.dev/replace: \"true\""));
    awaitRolloutOf(push());
  }

  @Test
  void whenStableCannotStartThePassedRevisionTheCanaryServesUntilTheOldOneIsBack()
      throws Exception {
    install(null);
    shop.policy = TestApplication.policy(true, false, Duration.ofMinutes(10));
    release(2);
    step(1, 50, false);
    promoteIntoAnOutage();
    assertThat(canary().serves()).isTrue();

    shop.policy = TestApplication.policy(true, false, Duration.ofMillis(1));
    shop.wake();
    shop.until(() -> imageOf("web").equals("web:1"));
    losePods("web");
    shop.restartOn(newEngine());
    shop.awaitReason("RestoringStable");
    shop.wake();
    assertThat(canaryObjects()).containsExactly(twin("web"));
    assertThat(shop.rollouts.newest().ended().cause()).isEqualTo(RolloutSpec.Cause.FAILED);

    cluster.finishRollout(ns, "web");
    awaitRejection();
    assertThat(canaryObjects()).isEmpty();
    assertThat(shop.status().revision()).isEqualTo(stable);
    assertThat(shop.report.readiness().message()).contains("stable did not run it");
  }

  @Test
  void aCureDoesNotTakeAwayTheOnlyPodsThatServe() throws Exception {
    install(null);
    release(2);
    step(1, 50, false);
    promoteIntoAnOutage();
    String first = twin("web");

    write("web", web(3, 4));
    String cure = push();
    shop.until(() -> imageOf("web").equals("web:1"));
    shop.wake();
    assertThat(canaryObjects()).containsExactly(first);
    assertThat(shop.rollouts.newest().ended().cause()).isEqualTo(RolloutSpec.Cause.SUPERSEDED);

    whilePodsStart(() -> shop.rollouts.newest().canaryRevision().equals(cure));
    assertThat(shop.rollouts.newest().stableRevision()).isEqualTo(stable);
  }

  @Test
  void aRejectedCanaryOutlastsTheTimeoutWhileStableHasNoPodUnlessPromotionIsTakenOut()
      throws Exception {
    install(null);
    release(2);
    step(1, 100, false);
    shop.policy = TestApplication.policy(true, true, Duration.ofMillis(1));
    shop.rollouts.decide(ROLLED_BACK);
    shop.until(() -> replicasOf("web") == 4);
    losePods("web");
    shop.wake();
    shop.wake();
    assertThat(canaryObjects()).containsExactly(twin("web"));

    shop.runAfter(() -> shop.promotion = null);
    shop.until(() -> canaryObjects().isEmpty());
  }

  @Test
  void takingPromotionOutBeforeStableRunsTheRevisionSupersedesItsRollout() throws Exception {
    install(null);
    release(2);
    step(1, 100, false);
    promoteIntoAnOutage();

    shop.runAfter(() -> shop.promotion = null);

    assertThat(shop.rollouts.newest().ended().cause()).isEqualTo(RolloutSpec.Cause.SUPERSEDED);
    assertThat(canaryObjects()).as("until stable has its Pods").containsExactly(twin("web"));
  }

  @Test
  void timeInWhichTheReconcilerWasDownNeitherFailsACanaryNorHurriesItsWithdrawal()
      throws Exception {
    install(null);
    release(2);
    shop.rollouts.want(1, 100, false);
    shop.until(() -> imageOf(twin("web")).equals("web:2"));

    restartLongAfterTheWaitBegan();
    shop.wake();
    assertThat(shop.rollouts.newest().ended()).isNull();

    step(1, 100, false);
    shop.rollouts.decide(ROLLED_BACK);
    shop.until(() -> replicasOf("web") == 4);
    restartLongAfterTheWaitBegan();
    assertThat(canaryObjects()).as("until stable has its Pods").containsExactly(twin("web"));
  }

  @Test
  void theCanaryFollowsWhatAnAutoscalerMakesOfStable() throws Exception {
    install(null);
    cluster.apply(
        ns,
        "someone",
        """
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 20}
        """);
    release(2);
    step(1, 25, false);

    cluster.kubectl.apps().deployments().inNamespace(ns).withName("web").scale(12);
    whilePodsStart(() -> replicasOf(twin("web")) == 4);

    assertThat(step(2, 80, false)).as("stable is not Slipway's to shrink").isEqualTo(50);
    assertThat(replicasOf("web")).isEqualTo(12);
    shop.rollouts.decide(PROMOTED);
    awaitReady();
    assertThat(replicasOf("web")).isEqualTo(12);
  }

  @Test
  void aCanaryThatAnOlderDatabaseDoesNotKnowIsTakenAway() throws Exception {
    install(null);
    String backup = shop.stored();
    release(2);
    step(1, 10, false);
    shop.rollouts.decide(ROLLED_BACK);
    awaitRejection();
    release(3);
    step(1, 10, false);
    assertThat(canaryObjects()).isNotEmpty();

    write("web", web(1, 4));
    repository.commit();
    shop.restartOn(newEngine(), unused -> backup);

    whilePodsStart(() -> canaryObjects().isEmpty());
    assertThat(imageOf("web")).isEqualTo("web:1");

    String rejected = shop.rollouts.number(0).canaryRevision();
    release(4);
    assertThat(shop.rollouts.names).as("the rejected Rollout, and one under a new name").hasSize(2);
    assertThat(shop.rollouts.number(0).canaryRevision()).isEqualTo(rejected);
  }

  @Test
  void aCrashInMidRolloutKeepsTheStepAndAnInlineStableRevision() {
    shop = application("shop", inline(web(1, 4)));
    shop.promotion = new ApplicationSpec.Promotion("standard", null);
    shop.wake();
    awaitReady();
    shop.runAfter(() -> shop.source = inline(web(2, 4)));
    step(1, 10, false);

    shop.crashAfterLastIntent(newEngine());
    cluster.delete(DEPLOYMENT, ns, "web");
    cluster.delete(DEPLOYMENT, ns, twin("web"));

    whilePodsStart(() -> imageOf("web").equals("web:1") && imageOf(twin("web")).equals("web:2"));
    assertThat(shop.rollouts.names).hasSize(1);
    assertThat(replicasOf(twin("web"))).isEqualTo(1);
    assertThat(step(2, 50, false)).isEqualTo(50);
  }

  @Test
  void dyingAtEveryCommitChangesNoOutcomeAndLeavesNothingBehind() {
    shop = application("shop", inline(web(1, 4), settings("blue")));
    shop.promotion = new ApplicationSpec.Promotion("standard", null);
    shop.wake();
    awaitReady();
    shop.crashing = true;

    releaseInline(1, web(2, 4), settings("red"));
    assertThat(step(1, 10, false)).isEqualTo(20);
    releaseInline(2, web(3, 4), settings("red"), configMap("extra"));
    assertThat(shop.rollouts.number(0).ended().cause()).isEqualTo(RolloutSpec.Cause.SUPERSEDED);
    assertThat(step(1, 80, false)).isEqualTo(80);
    shop.rollouts.decide(ROLLED_BACK);
    awaitRejection();
    shop.until(() -> !exists("extra"));
    assertThat(canaryObjects()).isEmpty();
    assertThat(List.of(imageOf("web"), colourOf("settings"))).containsExactly("web:1", "blue");
    assertThat(replicasOf("web")).isEqualTo(4);

    releaseInline(3, web(1, 4), settings("green"));
    assertThat(step(1, 100, false)).isEqualTo(100);
    shop.rollouts.decide(PROMOTED);
    awaitReady();
    assertThat(canaryObjects()).isEmpty();
    assertThat(colourOf("settings")).isEqualTo("green");
    assertThat(deployed("web").findValue("slipway.dev/restarted-for").asText())
        .isEqualTo(shop.rollouts.newestName());
    assertThat(replicasOf("web")).isEqualTo(4);
    assertThat(shop.rollouts.names).hasSize(3);
    assertThat(shop.crashes).hasSizeGreaterThan(20);
  }

  @Test
  void preSyncHooksComeBeforeTheCanaryAndPostSyncHooksAfterThePromotion() throws Exception {
    install(null);
    write("migrate", job("migrate", "slipway.dev/hook: pre-sync"));
    write("announce", job("announce", "slipway.dev/hook: post-sync"));
    write("web", web(2, 4));
    String next = push();
    shop.until(() -> !cluster.get(JOB, ns, "migrate").isMissingNode());
    shop.wake();
    assertThat(shop.rollouts.names).isEmpty();

    cluster.finishJob(ns, "migrate", true);
    awaitRolloutOf(next);
    step(1, 10, false);
    assertThat(cluster.get(JOB, ns, "announce").isMissingNode()).isTrue();

    shop.rollouts.decide(PROMOTED);
    whilePodsStart(() -> !cluster.get(JOB, ns, "announce").isMissingNode());
    cluster.finishJob(ns, "announce", true);
    awaitReady();
    assertThat(shop.changes())
        .filteredOn(line -> line.matches("(created|updated) (migrate|announce)"))
        .containsExactly("created migrate", "created announce");
  }

  @Test
  void aRollbackDeletesNothingThatWasThereBeforeTheCanary() throws Exception {
    install(null);
    cluster.create(CONFIG_MAP, ns, "kubectl", configMap("theirs"));
    write("theirs", configMap("theirs").replace("blue", "red"));
    release(2);
    step(1, 10, false);

    shop.rollouts.decide(ROLLED_BACK);
    awaitRejection();

    assertThat(colourOf("theirs")).isEqualTo("blue");
  }

  @Test
  void takingPromotionOutSyncsTheSourceAndPuttingItBackGuardsTheNextCommit() throws Exception {
    install(null);
    write("settings", settings("red"));
    String second = release(2);
    step(1, 10, false);

    ApplicationSpec.Promotion promotion = shop.promotion;
    shop.runAfter(() -> shop.promotion = null);
    awaitReady();
    assertThat(shop.rollouts.newest().ended().message()).isEqualTo("spec.promotion was taken out");
    assertThat(canaryObjects()).isEmpty();
    assertThat(imageOf("web")).isEqualTo("web:2");

    write("web", web(3, 4));
    String third = repository.commit();
    shop.runAfter(() -> shop.promotion = promotion);
    shop.askForSync();
    awaitRolloutOf(third);
    assertThat(shop.rollouts.newest().stableRevision()).isEqualTo(second);
  }

  @Test
  void aRollbackByHandWaitsForNoCanary() throws Exception {
    install(null);
    release(2);
    shop.rollouts.decide(PROMOTED);
    awaitReady();
    release(3);
    step(1, 10, false);

    shop.rollBack(stable);
    awaitReady();

    assertThat(imageOf("web")).isEqualTo("web:1");
    assertThat(shop.rollouts.names).hasSize(2);
    assertThat(canaryObjects()).isEmpty();
  }

  @Test
  void deletionInMidRolloutLeavesNoCanaryAndAKeptDeploymentWhole() throws Exception {
    install(null);
    write("settings", settings("red"));
    release(2);
    step(1, 100, false);
    assertThat(replicasOf("web")).isZero();

    shop.delete();
    whilePodsStart(
        () -> {
          shop.wake();
          return shop.report.readiness().reason().equals("Deleted");
        });

    assertThat(canaryObjects()).isEmpty();
    assertThat(replicasOf("web")).isEqualTo(4);
  }

  @Test
  void aStableRevisionThatIsLostIsNamedAndTheCanaryIsStillRolledBack() throws Exception {
    install(null);
    release(2);
    step(1, 10, false);
    Files.move(repository.folder(), folder.resolve("elsewhere"));
    shop.restartOn(newEngine("empty cache"));

    shop.rollouts.decide(ROLLED_BACK);
    shop.until(() -> canaryObjects().isEmpty());

    repository = new TestRepository(repository.folder());
    write("web", web(3, 4));
    push();
    shop.awaitReason("StableUnavailable");
    assertThat(imageOf("web")).isEqualTo("web:1");
    shop.runAfter(() -> shop.promotion = null);
    shop.until(() -> imageOf("web").equals("web:3"));
  }

  private void releaseInline(int rollouts, String... objects) {
    shop.runAfter(() -> shop.source = inline(objects));
    shop.until(() -> shop.rollouts.names.size() == rollouts);
  }

  private void restartLongAfterTheWaitBegan() {
    shop.restartOn(
        newEngine(), stored -> stored.replaceAll("\"since\":\"\\d{4}", "\"since\":\"2000"));
  }

  private String password(String secret) {
    return new String(
        Base64.getDecoder().decode(cluster.get(SECRET, ns, secret).at("/data/password").asText()),
        UTF_8);
  }
}
