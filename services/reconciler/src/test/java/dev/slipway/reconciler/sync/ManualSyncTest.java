package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ManualSyncTest extends SyncFixture {
  @Test
  void aChangeWaitsForAPersonWhileDriftIsHealed() throws Exception {
    String blue = repository.write("deploy/a.yaml", configMap("a")).commit();
    TestApplication shop = application("shop", git());
    shop.policy =
        new ApplicationSpec.Sync(
            true,
            true,
            true,
            Duration.ofSeconds(1),
            Duration.ofMinutes(1),
            shop.policy.pruneLimit());
    shop.wake();
    shop.awaitReason("WaitingForSync");
    assertThat(exists("a")).isFalse();
    shop.sync();
    shop.awaitReason("Ready");

    repository
        .write("deploy/a.yaml", configMap("a").replace("blue", "red"))
        .write("other/b.yaml", configMap("b"))
        .commit();
    shop.awaitReason("WaitingForSync");
    assertThat(shop.status().revision()).isEqualTo(blue);
    assertThat(shop.status().sync()).isEqualTo(ApplicationStatus.SyncState.OUT_OF_SYNC);

    shop.source = git("other");
    shop.restartOn(newEngine());
    cluster.delete(TestCluster.CONFIG_MAP, ns, "a");
    shop.until(() -> colourOf("a").equals("blue"));
    shop.awaitReason("WaitingForSync");
    assertThat(exists("b")).isFalse();

    shop.source = git();
    shop.sync();
    shop.awaitReason("Ready");
    assertThat(colourOf("a")).isEqualTo("red");
  }
}
