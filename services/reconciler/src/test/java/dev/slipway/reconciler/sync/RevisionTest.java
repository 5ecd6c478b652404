package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.common.controller.Report;
import dev.slipway.common.queue.Requeue;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus.Synced;
import dev.slipway.reconciler.state.RevisionHistory;
import dev.slipway.reconciler.status.ApplicationPhases;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** History, rollback, and syncs of a part of a revision. */
class RevisionTest extends SyncFixture {
  @Test
  void anEditIsHealedToTheRolledBackRevisionAndANewCommitResumesSyncing() throws Exception {
    TestApplication shop = application("shop", git());
    String blue = commitAndSync(shop, "blue");
    String red = commitAndSync(shop, "red");

    shop.rollBack(null);
    shop.until(() -> shop.last().trigger().equals("rollback"));
    assertThat(colourOf("a")).isEqualTo("blue");
    assertThat(shop.preview(shop.source)).isEmpty();

    shop.restartOn(newEngine());
    shop.sync();
    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: black}");
    shop.until(() -> colourOf("a").equals("blue"));
    shop.awaitReason("Ready");
    assertThat(shop.status().revision()).isEqualTo(blue);
    assertThat(shop.report.facts()).extracting(Report.Fact::type).contains("RolledBack");

    String green = commitAndSync(shop, "green");
    assertThat(colourOf("a")).isEqualTo("green");
    assertThat(shop.status().history())
        .extracting(Synced::revision, Synced::trigger)
        .containsExactly(
            tuple(green, "sync"), tuple(blue, "rollback"), tuple(red, "sync"), tuple(blue, "sync"));
  }

  @Test
  void namesTheCommitThatCannotBeRenderedUntilItIsMended() throws Exception {
    TestApplication shop = application("shop", git());
    String blue = commitAndSync(shop, "blue");
    assertThat(shop.status().sourceRevision()).isNull();

    String typo = repository.write("deploy/typo.yaml", "kind: [").commit();
    shop.askForSync();
    shop.awaitReason("InvalidSource");
    assertThat(shop.status().revision()).isEqualTo(blue);
    assertThat(shop.status().sourceRevision()).isEqualTo(typo);

    String moved =
        repository
            .remove("deploy/a.yaml")
            .remove("deploy/typo.yaml")
            .write("other/a.yaml", configMap("a"))
            .commit();
    shop.askForSync();
    shop.awaitReason("PathNotFound");
    assertThat(shop.status().sourceRevision()).isEqualTo(moved);

    commitAndSync(shop, "red");
    assertThat(shop.status().sourceRevision()).isNull();
  }

  @Test
  void rollsBackToANamedRevisionOfTheHistoryAndToNoOther() throws Exception {
    TestApplication shop = application("shop", git());
    String blue = commitAndSync(shop, "blue");
    shop.rollBack(null);
    assertThat(shop.refusal).contains("no earlier revision");
    commitAndSync(shop, "red");
    String green = commitAndSync(shop, "green");
    shop.rollBack("nonsense");
    assertThat(shop.refusal).contains("nonsense", "slipway history");

    shop.rollBack(blue.substring(0, 8));
    shop.until(() -> colourOf("a").equals("blue"));
    shop.rollBack(green);
    shop.until(() -> colourOf("a").equals("green"));
  }

  @Test
  void aRollbackGoesToTheLastRevisionThatWasHealthyAndOutlastsACommitElsewhere() throws Exception {
    TestApplication shop = application("shop", git());
    repository.write("deploy/web.yaml", deployment("web"));
    String good = commitAndSync(shop, "blue");
    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    for (String crashes : List.of("web:2", "web:3")) {
      repository.write("deploy/web.yaml", deployment("web").replace("web:1", crashes));
      commitAndSync(shop, "red");
    }
    assertThat(shop.status().history())
        .extracting(Synced::healthy)
        .containsExactly(false, false, true);

    shop.rollBack(null);
    shop.until(() -> colourOf("a").equals("blue"));
    repository.write("README.md", "Hello").commit();
    shop.sync();

    assertThat(shop.status().revision()).isEqualTo(good);
  }

  @Test
  void aCommitElsewhereRunsNoHookAgainEvenOneThatFailed() throws Throwable {
    TestApplication shop = application("shop", git());
    shop.policy =
        new ApplicationSpec.Sync(
            true,
            true,
            false,
            Duration.ofSeconds(1),
            Duration.ofMinutes(1),
            shop.policy.pruneLimit());
    repository.write("deploy/hook.yaml", job("migrate", "slipway.dev/hook: pre-sync"));
    commitAndSync(shop, "blue");
    cluster.finishJob(ns, "migrate", false);
    shop.awaitReason("HookFailed");

    String commit = repository.write("deploy/README.md", "Hello").commit();

    assertThat(writesOf(() -> shop.until(() -> commit.equals(shop.status().revision())))).isEmpty();
  }

  @Test
  void backOffNeverDelaysAskingTheSource() throws Exception {
    TestApplication shop = application("shop", git());
    shop.policy =
        new ApplicationSpec.Sync(
            true,
            true,
            false,
            Duration.ofSeconds(5),
            Duration.ofMinutes(1),
            shop.policy.pruneLimit());
    repository.write(
        "deploy/web.yaml",
        "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 99999}]}}");
    commitAndSync(shop, "blue");

    assertThat(shop.report.readiness().reason()).isEqualTo("ApplyFailed");
    assertThat(((Requeue.Retry) shop.report.next()).latest()).isLessThan(Duration.ofSeconds(6));
  }

  @Test
  void anApplicationTakesACommitOnlyWhenItsDependencyIsReadyOnIt() throws Exception {
    repository
        .write("base/web.yaml", deployment("web"))
        .write("deploy/a.yaml", configMap("a"))
        .commit();
    TestApplication base = application("base", git("base"));
    TestApplication shop = application("shop", git());
    base.sync();
    cluster.finishRollout(ns, "web");
    base.awaitReason("Ready");
    shop.dependsOn = List.of(new ApplicationSpec.Dependency("Application", "base"));
    shop.sync();

    repository.write("base/web.yaml", deployment("web").replace("web:1", "web:2"));
    String commit = commitAndSync(shop, "red");
    // Its own interval is an hour.
    base.until(() -> commit.equals(base.status().revision()));
    shop.wake();
    assertThat(colourOf("a")).isEqualTo("blue");

    cluster.finishRollout(ns, "web");
    base.awaitReason("Ready");
    shop.wake();
    shop.until(() -> colourOf("a").equals("red"));
  }

  @Test
  void eachRollbackGoesOneFurtherBack() throws Exception {
    TestApplication shop = application("shop", git());
    for (String colour : List.of("blue", "red", "green", "black")) {
      commitAndSync(shop, colour);
    }

    for (String colour : List.of("green", "red", "blue")) {
      shop.rollBack(null);
      shop.until(() -> colourOf("a").equals(colour));
    }

    shop.rollBack(null);
    assertThat(shop.refusal).contains("no earlier revision");
  }

  @Test
  void aRolledBackApplicationIsNotReadyForANewSourceThatItCannotRead() throws Exception {
    TestApplication shop = application("shop", git());
    repository.write("gone/a.yaml", configMap("a").replace("blue", "black"));
    commitAndSync(shop, "blue");
    repository.remove("gone/a.yaml");
    commitAndSync(shop, "red");
    shop.rollBack(null);
    shop.until(() -> colourOf("a").equals("blue"));

    shop.source = git("gone");
    shop.wake();
    assertThat(shop.report.readiness().holds()).isFalse();
    shop.restartOn(newEngine());
    shop.until(() -> shop.report.phase().equals(ApplicationPhases.FAILED));

    assertThat(shop.report.readiness().message()).contains("gone");
    assertThat(colourOf("a")).isEqualTo("blue");
  }

  @Test
  void theHistoryIsBoundedAndAnInlineSourceCannotGoBack() {
    TestApplication shop = synced(configMap("a"));
    for (int i = 0; i <= RevisionHistory.HISTORY_LENGTH; i++) {
      shop.source = inline(configMap("a").replace("blue", "shade" + i));
      shop.wake();
    }
    assertThat(shop.status().history()).hasSize(RevisionHistory.HISTORY_LENGTH);
    assertThat(shop.status().history().get(0).revision()).isEqualTo(shop.status().revision());
    shop.rollBack(null);
    assertThat(shop.refusal).contains("inline");
  }

  @Test
  void syncOnlyFiltersTheRestUntilAFullSync() throws Exception {
    TestApplication shop = application("shop", git());
    repository
        .write("deploy/same.yaml", configMap("same"))
        .write("deploy/old.yaml", configMap("old"));
    commitAndSync(shop, "blue");
    repository
        .write("deploy/a.yaml", configMap("a").replace("blue", "red"))
        .write("deploy/b.yaml", configMap("b"));
    repository
        .write("deploy/hook.yaml", configMap("hook", "slipway.dev/hook: pre-sync"))
        .remove("deploy/old.yaml")
        .commit();

    shop.sync("configmap/" + ns + "/a");
    shop.restartOn(newEngine());
    shop.awaitReason("PartlySynced");
    assertThat(shop.changes())
        .containsSubsequence(
            "updated a", "filtered b", "filtered hook", "filtered same", "filtered old");
    assertThat(Stream.of("b", "hook", "old").filter(this::exists)).containsExactly("old");

    shop.sync("ConfigMap/typo");
    assertThat(shop.report.readiness().message()).contains("ConfigMap/typo");

    shop.sync();
    assertThat(shop.last().changes()).containsExactly("created b", "created hook", "pruned old");
  }

  @Test
  void syncOnlyCanPruneOneObject() throws Exception {
    TestApplication shop = application("shop", git());
    repository.write("deploy/old.yaml", configMap("old"));
    commitAndSync(shop, "blue");
    repository.remove("deploy/old.yaml").commit();

    shop.sync("ConfigMap/old");
    shop.wake();

    assertThat(shop.last().changes()).containsExactlyInAnyOrder("filtered a", "pruned old");
    assertThat(shop.report.readiness().holds()).isTrue();
  }

  private String commitAndSync(TestApplication application, String colour) throws Exception {
    String commit =
        repository.write("deploy/a.yaml", configMap("a").replace("blue", colour)).commit();
    application.sync();
    return commit;
  }
}
