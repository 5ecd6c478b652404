package dev.slipway.talos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class BundleProviderTest {
  private static final BootstrapRecord ASKED =
      new BootstrapRecord("a", "uid-a", "10.0.0.1", "https://10.0.0.9:6443", false, false);
  private static ThrowawayKubernetes kubernetes;
  private static ManagementCluster management;
  private static ManagedSecrets secrets;
  private static BundleStore bundles;
  private static BundleProvider provider;

  private final SecretOwner cluster =
      new SecretOwner("default", "c" + UUID.randomUUID(), "first-uid");
  private final ResultRecorder recorder = new ResultRecorder(List.of());

  @BeforeAll
  static void start() {
    kubernetes = ThrowawayKubernetes.start();
    management =
        new ManagementCluster(
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
                .build());
    secrets = new ManagedSecrets(management);
    bundles = new BundleStore(management, secrets);
    provider = new BundleProvider(bundles, new ServiceAccountKeys());
  }

  @AfterAll
  static void stop() {
    management.client().close();
    kubernetes.close();
  }

  @Test
  void makesTheBundleOnce() {
    BundleProvider.Result made =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> obtain(cluster, null), BundleProvider.Available.class::isInstance);
    assertThat(stored(obtain(cluster, null)).bundle().yaml())
        .isEqualTo(stored(made).bundle().yaml());
  }

  @Test
  void neverMakesALostBundleAnew() {
    assertThat(reason(obtain(cluster, new ClusterProgress("gone", null)))).isEqualTo("SecretsLost");
    assertThat(bundles.read(cluster)).isEqualTo(new BundleStore.Absent());
  }

  @Test
  void stopsAtOtherKeysThanTheClusterBeganWith() {
    bundles.create(recorder, cluster, Fixtures.BUNDLE);
    assertThat(reason(obtain(cluster, new ClusterProgress("other", null))))
        .isEqualTo("SecretsReplaced");
  }

  @Test
  void adoptsAnOrphanedBundleWithItsBootstrapRecord() {
    bundles.create(recorder, cluster, Fixtures.BUNDLE).record(recorder, ASKED);
    SecretOwner successor = new SecretOwner("default", cluster.name(), "second-uid");
    StoredBundle adopted = stored(obtain(successor, null));
    assertThat(adopted.bundle().fingerprint()).isEqualTo(Fixtures.BUNDLE.fingerprint());
    assertThat(adopted.bootstrap()).contains(ASKED);
    secrets.prune(recorder, cluster, Set.of());
    assertThat(bundles.read(successor)).isInstanceOf(BundleStore.Present.class);
    secrets.prune(recorder, successor, Set.of());
    assertThat(bundles.read(successor)).isEqualTo(new BundleStore.Absent());
  }

  @Test
  void aBackupFromBeforeTheBootstrapGetsItsRecordBack() {
    bundles.create(recorder, cluster, Fixtures.BUNDLE);
    assertThat(
            stored(
                    obtain(
                        cluster,
                        new ClusterProgress(Fixtures.BUNDLE.fingerprint(), ASKED.completed())))
                .bootstrap())
        .contains(ASKED.completed());
  }

  @Test
  void ofTwoWritersOnlyOneRecordsABootstrap() {
    StoredBundle one = bundles.create(recorder, cluster, Fixtures.BUNDLE);
    StoredBundle other = stored(obtain(cluster, null));
    one.record(recorder, ASKED);
    assertThatThrownBy(
            () ->
                other.record(
                    recorder,
                    new BootstrapRecord("b", "uid-b", "10.0.0.2", ASKED.endpoint(), false, false)))
        .isInstanceOf(KubernetesClientException.class);
    assertThat(stored(obtain(cluster, null)).bootstrap()).contains(ASKED);
  }

  @Test
  void overwritesNoSecretThatItDidNotMake() {
    ObjectRef theirs = cluster.secret("kubeconfig");
    management.createSecret(
        ManagementCluster.ownSecret("default", theirs.name(), Map.of(), Map.of("value", "theirs")));
    assertThatThrownBy(() -> secrets.ensure(recorder, cluster, theirs, "value", previous -> "ours"))
        .hasMessageContaining("left alone");
    assertThat(management.secretValue("default", new SecretKeyRef(theirs.name(), "value")))
        .contains("theirs");
  }

  @Test
  void copiesTheBundleThatSecretsRefNamesAndLeavesItsSecretAlone() {
    String name = cluster.name() + "-mine";
    assertThat(reason(obtainFrom(name))).isEqualTo("SecretsNotFound");
    giveBundle(name, "bundle");
    assertThat(stored(obtainFrom(name)).bundle().fingerprint())
        .isEqualTo(Fixtures.BUNDLE.fingerprint());
    assertThat(stored(obtainFrom(name)).madeBySlipway()).isTrue();
    secrets.prune(recorder, cluster, Set.of());
    assertThat(bundles.read(cluster, name)).isInstanceOf(BundleStore.Present.class);
  }

  @Test
  void aGivenBundleUnderTheClustersOwnSecretNameOutlivesTheClusterWithoutItsRecord() {
    String name = BundleStore.secretOf(cluster).name();
    giveBundle(name, "secrets.yaml");
    stored(obtainFrom(name)).record(recorder, ASKED);
    provider.forgetBootstrap(cluster, recorder);
    secrets.prune(recorder, cluster, Set.of());
    assertThat(stored(obtainFrom(name)).bootstrap()).isEmpty();
  }

  @Test
  void aGivenBundleNeverReplacesAnOrphanedOne() {
    bundles.create(recorder, cluster, Fixtures.newBundle());
    giveBundle(cluster.name() + "-mine", "secrets.yaml");
    assertThat(reason(obtainFrom(cluster.name() + "-mine"))).isEqualTo("SecretNameTaken");
  }

  private void giveBundle(String name, String key) {
    management.createSecret(
        ManagementCluster.ownSecret(
            "default", name, Map.of(), Map.of(key, Fixtures.BUNDLE.yaml())));
  }

  private BundleProvider.Result obtainFrom(String secret) {
    return provider.obtain(cluster, Optional.of(secret), Optional.empty(), recorder, () -> {});
  }

  private BundleProvider.Result obtain(SecretOwner owner, ClusterProgress progress) {
    return provider.obtain(owner, Optional.ofNullable(progress), recorder, () -> {});
  }

  private static StoredBundle stored(BundleProvider.Result result) {
    return ((BundleProvider.Available) result).stored();
  }

  private static String reason(BundleProvider.Result result) {
    return ((BundleProvider.Stopped) result).report().readiness().reason();
  }
}
