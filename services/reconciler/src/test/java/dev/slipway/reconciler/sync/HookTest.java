package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HookTest extends SyncFixture {
  private static final String PRE = "slipway.dev/hook: pre-sync";
  private static final String POST = "slipway.dev/hook: post-sync";
  private static final String ON_FAILURE = "slipway.dev/hook: on-failure";

  @ParameterizedTest
  @CsvSource({
    "slipway.dev/hook, pre-sync, post-sync",
    "argocd.argoproj.io/hook, PreSync, PostSync",
    "helm.sh/hook, 'pre-install,pre-upgrade', post-upgrade"
  })
  void hooksRunAroundTheWavesAndThePruneComesLast(String annotation, String pre, String post) {
    TestApplication shop = synced(configMap("a"), configMap("old"));
    shop.source =
        inline(
            configMap("a"),
            deployment("web"),
            job("migrate", "%s: '%s'".formatted(annotation, pre)),
            job("smoke", "%s: '%s'".formatted(annotation, post)),
            job("alarm", ON_FAILURE));
    shop.wake();
    shop.awaitReason("WaitingForHook");
    assertThat(shop.last().changes())
        .containsExactlyInAnyOrder(
            "filtered alarm",
            "created migrate",
            "dependency-failed smoke",
            "dependency-failed web",
            "dependency-failed old");

    cluster.finishJob(ns, "migrate", true);
    shop.awaitReason("WaitingForHealth");
    assertThat(uid("smoke")).isEmpty();

    cluster.finishRollout(ns, "web");
    shop.until(() -> shop.changes().contains("created smoke"));
    assertThat(exists("old")).isTrue();

    cluster.finishJob(ns, "smoke", true);
    shop.awaitReason("Ready");
    assertThat(exists("old")).isFalse();
    assertThat(uid("alarm")).isEmpty();
  }

  @Test
  void aSyncHookRunsInItsWaveAndHoldsUpTheNext() {
    String wave = "argocd.argoproj.io/sync-wave: '%d'";
    String hook =
        "argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookSucceeded, "
            + wave;
    TestApplication shop =
        application(
            "shop",
            inline(
                deployment("web"),
                job("up", hook.formatted(1)),
                configMap("beside", wave.formatted(1)),
                configMap("later", wave.formatted(2)),
                job("down", hook.formatted(3))));
    shop.wake();
    shop.awaitReason("WaitingForHealth");
    assertThat(uid("up")).isEmpty();

    cluster.finishRollout(ns, "web");
    shop.awaitReason("WaitingForHook");
    assertThat(exists("beside")).isTrue();
    assertThat(exists("later")).isFalse();

    cluster.finishJob(ns, "up", true);
    shop.until(() -> shop.changes().contains("created down"));
    assertThat(exists("later")).isTrue();
    cluster.finishJob(ns, "down", true);
    shop.awaitReason("Ready");
    assertThat(shop.changes()).contains("pruned up", "pruned down");
  }

  @Test
  void aHookRunsOnceForARevisionThroughRestartsHealsAndSyncs() {
    TestApplication shop = application("shop", inline(configMap("a"), job("migrate", PRE)));
    shop.wake();
    String first = uid("migrate");
    shop.restartOn(newEngine());
    cluster.finishJob(ns, "migrate", true);
    shop.awaitReason("Ready");
    assertThat(uid("migrate")).isEqualTo(first);

    cluster.delete(JOB, ns, "migrate");
    cluster.delete(CONFIG_MAP, ns, "a");
    shop.until(() -> exists("a"));
    shop.restartOn(newEngine());
    shop.sync();
    assertThat(uid("migrate")).isEmpty();

    shop.source = inline(configMap("a"), configMap("b"), job("migrate", PRE));
    shop.wake();
    assertThat(uid("migrate")).isNotEmpty();
  }

  @Test
  void aHookThatWasMadeJustBeforeACrashIsNotMadeAgain() {
    TestApplication shop = application("shop", inline(job("migrate", PRE)));
    shop.wake();
    String first = uid("migrate");

    shop.crashAfterLastIntent(newEngine());

    assertThat(uid("migrate")).isEqualTo(first);
    cluster.finishJob(ns, "migrate", true);
    shop.awaitReason("Ready");
  }

  @Test
  void aFailedHookStopsTheSyncRunsTheOnFailureHookAndIsTriedAgainOnRequest() {
    TestApplication shop =
        application("shop", inline(configMap("a"), job("migrate", PRE), job("alarm", ON_FAILURE)));
    shop.wake();
    String first = uid("migrate");
    cluster.finishJob(ns, "migrate", false);
    shop.awaitReason("HookFailed");
    shop.until(() -> shop.changes().containsAll(List.of("failed migrate", "created alarm")));
    assertThat(exists("a")).isFalse();

    shop.sync();
    assertThat(uid("migrate")).isNotEqualTo(first);
    cluster.finishJob(ns, "migrate", true);
    shop.awaitReason("Ready");
    assertThat(shop.changes()).containsOnlyOnce("created alarm");
  }

  @Test
  void aRefusedObjectRunsTheOnFailureHookOnce() {
    TestApplication shop =
        application(
            "shop",
            inline(
                configMap("Not_A_Name"), configMap("alarm", ON_FAILURE), configMap("after", POST)));
    shop.wake();
    shop.wake();
    assertThat(shop.changes()).containsOnlyOnce("created alarm");
    assertThat(exists("after")).isFalse();
  }

  @Test
  void hooksGoByWeightAndAreDeletedWhenTheirPhaseHasSucceeded() {
    String policy =
        "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded, helm.sh/hook-weight: ";
    TestApplication shop =
        application(
            "shop",
            inline(
                configMap("settings", policy + "'-1'"),
                job("one", policy + "'0'"),
                job("two", policy + "'1'"),
                job("check", "helm.sh/hook: test")));
    shop.wake();
    assertThat(uid("two")).isEmpty();
    cluster.finishJob(ns, "one", true);
    shop.until(() -> !uid("two").isEmpty());
    assertThat(exists("settings")).isTrue();

    cluster.finishJob(ns, "two", true);
    shop.awaitReason("Ready");
    shop.sync();
    assertThat(shop.changes())
        .containsOnlyOnce("created one", "pruned one", "pruned two", "pruned settings");
    assertThat(uid("one") + uid("two") + uid("check")).isEmpty();
  }

  @Test
  void aNewCommitTakesOverFromAStuckSyncAndALateEventDoesNotBringItBack() throws Exception {
    repository
        .write("deploy/web.yaml", deployment("web"))
        .write("deploy/late.yaml", configMap("late", "slipway.dev/wave: '1'"))
        .commit();
    TestApplication shop = application("shop", git());
    shop.sync();
    shop.awaitReason("WaitingForHealth");

    String mended =
        repository
            .write("deploy/web.yaml", deployment("web").replace("web:1", "web:2"))
            .remove("deploy/late.yaml")
            .commit();
    shop.sync();
    assertThat(shop.last().changes()).containsExactly("updated web");

    // The controller reports the first commit's rollout only now.
    cluster.finishRollout(ns, "web", 1);
    shop.wake();
    assertThat(shop.report.readiness().reason()).isEqualTo("WaitingForHealth");

    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    assertThat(shop.status().revision()).isEqualTo(mended);
    assertThat(exists("late")).isFalse();
  }

  @Test
  void aNewRevisionTakesOverFromAStuckHook() {
    TestApplication shop = application("shop", inline(job("migrate", PRE)));
    shop.policy = TestApplication.policy(true, true, Duration.ofMillis(200));
    shop.wake();
    shop.awaitReason("HookTimedOut");

    shop.source = inline(job("migrate", PRE).replace("task:1", "task:2"));
    shop.wake();
    assertThat(cluster.get(JOB, ns, "migrate").toString()).contains("task:2");
  }

  @Test
  void aHookDoesNotTakeTheNameOfAnOrdinaryObjectThatNobodyOwns() {
    cluster.create(CONFIG_MAP, ns, "someone", configMap("settings").replace("blue", "theirs"));
    TestApplication shop = application("shop", inline(configMap("settings", PRE)));
    shop.wake();
    shop.awaitReason("HookNotStarted");
    assertThat(colourOf("settings")).isEqualTo("theirs");
  }

  @Test
  void aHookWithAGeneratedNameGetsALastingOneAndOutlivesItsOutcome() {
    String hook =
        job("x", PRE)
            .replace("name: x", "generateName: migrate-")
            .replace("spec: {template", "spec: {ttlSecondsAfterFinished: 0, template");
    application("shop", inline(hook)).wake();
    assertThat(cluster.get(JOB, ns, "migrate-hook").at("/spec/ttlSecondsAfterFinished").asInt())
        .isEqualTo(300);
  }

  private String uid(String job) {
    return cluster.uid(JOB, ns, job);
  }
}
