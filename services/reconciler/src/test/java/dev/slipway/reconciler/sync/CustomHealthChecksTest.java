package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.kinds.application.HealthCheck;
import java.util.List;
import org.junit.jupiter.api.Test;

class CustomHealthChecksTest extends SyncFixture {
  @Test
  void aWaveWaitsForTheUsersExpression() {
    TestApplication shop =
        application("shop", inline(configMap("db"), configMap("late", "slipway.dev/wave: '1'")));
    String state = "metadata.annotations.?state.orValue('')";
    shop.healthChecks =
        List.of(
            new HealthCheck(
                "v1",
                "ConfigMap",
                null,
                state + " == 'broken'",
                state + " == 'up' || metadata.name == 'late'"));
    shop.wake();
    shop.awaitReason("WaitingForHealth");
    assertThat(shop.report.readiness().message()).contains(ns + "/db", "\"healthy\" is false");

    cluster.patch(TestCluster.CONFIG_MAP, ns, "db", "metadata: {annotations: {state: broken}}");
    shop.until(() -> shop.status().health() == HealthState.DEGRADED);
    assertThat(exists("late")).isFalse();

    cluster.patch(TestCluster.CONFIG_MAP, ns, "db", "metadata: {annotations: {state: up}}");
    shop.awaitReason("Ready");
    assertThat(exists("late")).isTrue();

    cluster.calls.clear();
    shop.sync();
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void aChangedCheckJudgesAgainAndAVersionThatIsNotServedIsNamed() {
    TestApplication shop = synced(configMap("db"));

    shop.healthChecks = List.of(new HealthCheck("v1", "ConfigMap", null, "true", "true"));
    shop.wake();
    assertThat(shop.status().health()).isEqualTo(HealthState.DEGRADED);

    shop.healthChecks = List.of(new HealthCheck("v2", "ConfigMap", null, null, "true"));
    shop.wake();
    assertThat(shop.report.readiness().message()).contains("cannot be read as v2");
  }
}
