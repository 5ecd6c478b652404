package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The test plays the controller that removes a Job when its time to live is up. */
class JobTest extends SyncFixture {
  private static final String MIGRATE =
      job("migrate", "").replace("spec: {template", "spec: {ttlSecondsAfterFinished: 3, template");

  @Test
  void aJobThatIsRemovedWhenItEndsRunsOnceForEachManifest() throws Throwable {
    TestApplication shop =
        application("shop", inline(MIGRATE, configMap("late", "slipway.dev/wave: '1'")));
    shop.wake();
    // Between two runs, so that only the watch sees how it ended.
    shop.runAfter(
        () -> {
          cluster.finishJob(ns, "migrate", true);
          cluster.delete(JOB, ns, "migrate");
        });
    shop.awaitReason("Ready");
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    shop.source = inline(MIGRATE, configMap("other"));
    shop.wake();
    assertThat(shop.preview(shop.source)).isEmpty();
    assertThat(shop.changes()).containsOnlyOnce("created migrate");

    shop.source = inline(MIGRATE.replace("task:1", "task:2"), configMap("other"));
    shop.wake();
    assertThat(cluster.get(JOB, ns, "migrate").toString()).contains("task:2");
  }

  @Test
  void oneThatFailedOrEndedUnseenIsNotTakenForDoneAndRunsAgainOnlyOnRequest() {
    TestApplication shop = application("shop", inline(MIGRATE));
    shop.wake();
    cluster.finishJob(ns, "migrate", false);
    cluster.delete(JOB, ns, "migrate");
    shop.until(() -> shop.report.readiness().message().contains("it failed, and has been removed"));

    shop.sync();
    shop.restartOn(
        newEngine(),
        stored -> {
          cluster.delete(JOB, ns, "migrate");
          return stored;
        });

    assertThat(shop.report.readiness().message()).contains("before Slipway saw how it ended");
    assertThat(shop.changes()).filteredOn("created migrate"::equals).hasSize(2);
  }

  @Test
  void oneThatIsDeletedWhileItRunsComesBack() {
    TestApplication shop = application("shop", inline(MIGRATE));
    shop.wake();
    String first = cluster.uid(JOB, ns, "migrate");

    cluster.delete(JOB, ns, "migrate");

    shop.until(() -> !List.of("", first).contains(cluster.uid(JOB, ns, "migrate")));
  }
}
