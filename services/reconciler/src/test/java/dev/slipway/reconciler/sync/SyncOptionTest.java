package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.application.ApplicationStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyncOptionTest extends SyncFixture {
  private static final String FLUX = "kustomize.toolkit.fluxcd.io/";
  private static final String ARGO = "argocd.argoproj.io/sync-options: ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "annotations | " + ARGO + "Prune=confirm | PruneHeld",
        "annotations | " + ARGO + "\"PruneLast=true, Delete=confirm\" | PruneHeld",
        "annotations | " + ARGO + "\"Prune = False\" | Ready",
        "labels | " + FLUX + "prune: Disabled | Ready",
        "annotations | helm.sh/resource-policy: Keep | Ready"
      })
  void aProtectedObjectIsNotPruned(String where, String setting, String reason) {
    TestApplication shop =
        synced(configMap("a"), configMap("b", setting).replace("annotations", where));

    shop.source = inline(configMap("a"));
    shop.wake();

    assertThat(shop.report.readiness().reason()).isEqualTo(reason);
    assertThat(exists("b")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ARGO + "Prune=never",
        FLUX + "prune: disable",
        FLUX + "decrypt: disabled",
        "slipway.dev/prune: 'no'",
        "argocd.argoproj.io/ignore-differences: 'jqPathExpressions: [.a]'"
      })
  void aSettingThatIsNotHonouredIsRefusedByName(String setting) {
    TestApplication shop = application("shop", inline(configMap("a", setting)));
    shop.wake();

    assertThat(shop.report.readiness().message())
        .contains(setting.substring(0, setting.indexOf(':')));
    assertThat(exists("a")).isFalse();
  }

  @Test
  void whatIsOnlyToBeCreatedIsNeverChanged() throws Throwable {
    cluster.create(CONFIG_MAP, ns, "someone", configMap("theirs").replace("blue", "theirs"));
    String once = FLUX + "ssa: IfNotPresent";
    TestApplication shop = synced(configMap("ours", once), configMap("theirs", once));
    cluster.patch(CONFIG_MAP, ns, "ours", "data: {colour: edited}");
    shop.source = inline(configMap("ours", once).replace("blue", "red"), configMap("theirs", once));

    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(shop.preview(shop.source)).isEmpty();
    assertThat(List.of(colourOf("ours"), colourOf("theirs"))).containsExactly("edited", "theirs");

    cluster.delete(CONFIG_MAP, ns, "ours");
    shop.until(() -> colourOf("ours").equals("red"));
  }

  @ParameterizedTest
  @ValueSource(strings = {FLUX + "reconcile: disabled", FLUX + "ssa: Ignore"})
  void whatIsToBeSkippedIsNotMadeChangedAdoptedOrPruned(String skip) {
    cluster.create(CONFIG_MAP, ns, "someone", configMap("theirs", skip).replace("blue", "theirs"));
    TestApplication shop =
        synced(configMap("never", skip), configMap("paused"), configMap("theirs"), configMap("a"));
    cluster.patch(
        CONFIG_MAP,
        ns,
        "paused",
        "{metadata: {annotations: {" + skip + "}}, data: {colour: edited}}");
    shop.until(() -> shop.report.readiness().message().startsWith("1 of 4"));
    shop.source = inline(configMap("a"));
    shop.sync();

    assertThat(List.of(colourOf("never"), colourOf("paused"), colourOf("theirs")))
        .containsExactly("", "edited", "theirs");
  }

  @Test
  void mergeKeepsWhatAPersonAddsAndSomeObjectsAreNotHealed() {
    TestApplication shop =
        synced(
            configMap("merged", FLUX + "ssa: merge"),
            configMap("drifts", "helm.toolkit.fluxcd.io/driftDetection: disabled"),
            configMap(
                "partly", "argocd.argoproj.io/ignore-differences: 'jsonPointers: [/data/colour]'"));

    for (String name : List.of("drifts", "partly", "merged")) {
      cluster.patch(
          CONFIG_MAP,
          ns,
          name,
          name.equals("merged") ? "data: {colour: red, added: x}" : "data: {colour: red}");
    }
    shop.until(() -> colourOf("merged").equals("blue"));
    shop.wake();

    assertThat(cluster.get(CONFIG_MAP, ns, "merged").path("data").has("added")).isTrue();
    assertThat(List.of(colourOf("drifts"), colourOf("partly"))).containsOnly("red");
    assertThat(shop.report.readiness().holds()).isTrue();
  }

  @Test
  void healthAndValidationCanBeWaived() {
    TestApplication shop =
        synced(
            deployment("web")
                .replace(
                    "{name: web}",
                    "{name: web, annotations: {argocd.argoproj.io/ignore-healthcheck: 'true'}}"),
            configMap("local", "config.kubernetes.io/local-config: 'true'"));

    assertThat(shop.status().health()).isEqualTo(ApplicationStatus.HealthState.HEALTHY);
    assertThat(exists("local")).isFalse();
  }
}
