package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Each reason of the apply contract, from its real cause; and acting as a service account. */
class ResultReasonsTest extends SyncFixture {
  private static final String ACCOUNT =
      "{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}";

  @Test
  void aKindThatIsNotServedIsUnsupportedKind() {
    TestApplication shop =
        application(
            "shop",
            inline(
                configMap("a"), "{apiVersion: no.example/v1, kind: Gizmo, metadata: {name: g}}"));
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("created a", "unsupported-kind g");
  }

  @Test
  void aTokenThatIsRefusedIsNoCredentials() {
    TestApplication shop = application("shop", inline(configMap("a")));
    shop.access =
        accessWith(
            config -> {
              config.setClientCertData(null);
              config.setClientKeyData(null);
              config.setOauthToken("expired");
            });
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("no-credentials a");
  }

  @Test
  void anApiServerThatIsDownIsNoBindingAndHealingGoesOnWhenItIsBack() {
    TestApplication shop = synced(configMap("a"));

    cluster.server.controlPlane().stopApiServer();
    try {
      shop.awaitReason("ClusterUnreachable");
      shop.awaitChanges("no-binding a");
    } finally {
      cluster.server.controlPlane().startApiServer();
    }

    cluster.delete(CONFIG_MAP, ns, "a");
    shop.until(() -> exists("a"));
    shop.awaitReason("Ready");
  }

  @Test
  void aFailureInAnEarlierWaveIsDependencyFailed() {
    TestApplication shop =
        application(
            "shop", inline(configMap("Not_A_Name"), configMap("b", "slipway.dev/wave: '1'")));
    shop.wake();
    assertThat(shop.last().changes())
        .containsExactlyInAnyOrder("failed Not_A_Name", "dependency-failed b");
  }

  @Test
  void anObjectThatSyncOnlyDoesNotNameIsFiltered() {
    TestApplication shop = synced(configMap("a"), configMap("b"));
    shop.sync("ConfigMap/a");
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("filtered b");
    assertThat(shop.report.readiness().holds()).isTrue();
  }

  @Test
  void anOrphanOfAKindThatCanNoLongerBeListedIsNotPrunable() {
    TestApplication shop = synced(configMap("a"), ACCOUNT);
    allow("ClusterRole", "User", ns, "'*'");

    shop.access = accessWith(config -> config.setImpersonateUsername(ns));
    shop.source = inline(configMap("a"));
    shop.wake();

    shop.awaitChanges("not-prunable robot");
    assertThat(cluster.kubectl.serviceAccounts().inNamespace(ns).withName("robot").get())
        .isNotNull();
  }

  @Test
  void writesHaveOnlyTheRightsOfTheServiceAccount() {
    allow("Role", "ServiceAccount", "deployer", "get, create, patch");
    TestApplication shop = application("shop", inline(configMap("a"), configMap("b"), ACCOUNT));
    shop.serviceAccount = "deployer";
    shop.wake();
    shop.until(() -> exists("a") && exists("b") && shop.last().changes().contains("failed robot"));
    assertThat(shop.last().json()).contains("system:serviceaccount:" + ns + ":deployer");

    shop.source = inline(configMap("a"));
    shop.wake();
    assertThat(shop.report.readiness().message()).contains("cannot delete");
    assertThat(exists("b")).isTrue();
  }

  /** Grants verbs on ConfigMaps. */
  private void allow(String role, String subjectKind, String subject, String verbs) {
    String head = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: " + ns + "}";
    String namespace = role.equals("Role") ? ", namespace: " + ns : "";
    cluster.apply(
        ns,
        "admin",
        "{%s, kind: %s, rules: [{apiGroups: [''], resources: [configmaps], verbs: [%s]}]}"
            .formatted(head, role, verbs));
    cluster.apply(
        ns,
        "admin",
        "{%s, kind: %sBinding, roleRef: {kind: %s, name: %s}, subjects: [{kind: %s, name: %s%s}]}"
            .formatted(head, role, role, ns, subjectKind, subject, namespace));
  }
}
