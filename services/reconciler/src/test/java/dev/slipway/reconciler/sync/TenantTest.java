package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ClusterAccessReason;
import dev.slipway.common.kube.Tenancies;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.Tenant;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * An Application of the namespace "default" deploys to "platform/edge". Its account may administer
 * the target namespace, and by a platform team's mistake also another one.
 */
class TenantTest extends ChartFixture {
  private static final String PASSWORD = "hunter2-of-the-platform";

  private final TestResources platform = new TestResources();
  private final String other = ns + "-other";

  @BeforeEach
  void becomeTenant() {
    for (String namespace : List.of(ns, other)) {
      cluster.apply(
          namespace,
          "platform",
          """
          apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: {name: deployer}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}
          subjects: [{kind: ServiceAccount, name: deployer, namespace: %s}]
          """
              .formatted(ns));
      allow(namespace, namespace.equals(ns) ? "configmaps" : "configmaps, secrets");
      cluster.apply(
          namespace,
          "platform",
          "{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {password: %s}}"
              .formatted(PASSWORD));
    }

    shop.clusterRef = "platform/edge";
    list(new Tenant("default", List.of(ns), "deployer"));
  }

  @Test
  void syncsHealsAndPrunesInsideItsNamespaceWithNoRightsElsewhere() throws Exception {
    template("a", configMap("a"));
    template("b", configMap("b"));
    int before = cluster.calls.size();
    push();
    shop.awaitReason("Ready");

    cluster.patch(TestCluster.CONFIG_MAP, ns, "a", "data: {colour: red}");
    shop.until(() -> colourOf("a").equals("blue"));
    template("b", "");
    push();
    shop.until(() -> !exists("b"));

    assertThat(cluster.calls.stream().skip(before))
        .filteredOn(call -> call.contains("configmaps") || call.contains("secrets"))
        .isNotEmpty()
        .allMatch(call -> call.contains("/namespaces/" + ns + "/"));
  }

  @Test
  void writesNothingOutsideItsNamespacesEvenWhereRbacWouldAllowIt() {
    shop.source =
        inline(
            configMap("inside"),
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: outside, namespace: %s}}"
                .formatted(other),
            "{apiVersion: v1, kind: Namespace, metadata: {name: %s-new}}".formatted(ns),
            "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}}"
                .formatted(ns),
            """
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: hook, namespace: %s, annotations: {helm.sh/hook: post-install}}
            """
                .formatted(other));
    int before = cluster.calls.size();
    shop.sync();

    assertThat(shop.report.readiness().holds()).isFalse();
    assertThat(shop.report.readiness().message())
        .contains("only objects inside its target namespaces");
    assertThat(shop.changes())
        .contains(
            "no-credentials outside", "no-credentials " + ns + "-new", "no-credentials " + ns);
    assertThat(cluster.calls.stream().skip(before))
        .noneMatch(
            call -> call.contains(other) || call.contains("-new") || call.contains("clusterroles"));
  }

  @Test
  void rbacConfinesItInsideItsNamespace() {
    shop.source = inline(deployment("web"));
    shop.sync();

    assertThat(shop.report.readiness().message())
        .contains("system:serviceaccount:" + ns + ":deployer", "forbidden");
    assertThat(cluster.get(TestCluster.DEPLOYMENT, ns, "web").isMissingNode()).isTrue();
  }

  @Test
  void namespaceLabelsNeedTheRightToChangeTheNamespace() {
    shop.source = inline(configMap("a"));
    shop.namespaceLabels = Map.of("pod-security.kubernetes.io/enforce", "privileged");
    shop.sync();

    shop.awaitReason("NamespaceNotLabelled");
    assertThat(cluster.get(ResourceType.NAMESPACE, "", ns).toString()).doesNotContain("privileged");
  }

  @Test
  void lookupReadsNeitherAnotherNamespaceNorWhatRbacForbids() throws Exception {
    for (String arguments :
        List.of(
            "\"%s\" \"theirs\"".formatted(other), "\"\" \"\"", "\"%s\" \"theirs\"".formatted(ns))) {
      template(
          "a",
          """
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: copy}
          data: {found: {{ lookup "v1" "Secret" %s | toJson | quote }}}
          """
              .formatted(arguments));
      repository.commit();
      assertThatThrownBy(() -> shop.preview(git()))
          .hasMessageFindingMatch("only objects inside its target namespaces|forbidden");
    }
    shop.askForSync();
    shop.awaitReason("RenderFailed");
    assertThat(exists("copy")).isFalse();
  }

  @Test
  void aDiffShowsNothingThatItMayNotRead() {
    cluster.apply(other, "platform", configMap("settings").replace("blue", PASSWORD));

    List<Preview.Change> changes =
        shop.preview(
            inline(
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s}, data: {colour: x}}"
                    .formatted(other),
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: absent, namespace: %s}}"
                    .formatted(other),
                "{apiVersion: v1, kind: Secret, metadata: {name: theirs}}"));

    assertThat(changes)
        .hasSize(3)
        .allMatch(change -> change.impact() == Preview.Impact.FAIL && change.diff() == null);
    assertThat(changes.toString()).doesNotContain(PASSWORD);
  }

  @Test
  void aHealthCheckReadsNothingThatItMayNotRead() {
    cluster.apply(other, "platform", configMap("settings"));
    shop.healthChecks =
        List.of(new HealthCheck("v1", "ConfigMap", null, null, "data.colour == 'blue'"));
    shop.source =
        inline(
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s, annotations: {helm.sh/resource-policy: keep, kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}}"
                .formatted(other));
    int before = cluster.calls.size();
    shop.sync();

    assertThat(shop.changes()).containsOnly("no-credentials settings");
    assertThat(cluster.calls.stream().skip(before)).noneMatch(call -> call.contains(other));
  }

  @Test
  void prunesNothingInANamespaceThatWasTakenFromIt() {
    list(new Tenant("default", List.of(ns, other), "deployer"));
    shop.source =
        inline(
            configMap("a"),
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: %s}}"
                .formatted(other));
    shop.sync();
    shop.awaitReason("Ready");

    list(new Tenant("default", List.of(ns), "deployer"));
    shop.source = inline(configMap("a"));
    shop.sync();
    assertThat(shop.changes()).contains("not-prunable b");
    shop.delete();
    shop.awaitReason("PruneFailed");

    assertThat(cluster.get(TestCluster.CONFIG_MAP, other, "b").isMissingNode()).isFalse();
  }

  @Test
  void cannotTakeAnObjectOfAnotherNamespacesApplication() {
    cluster.apply(
        ns,
        "slipway",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {slipway.dev/application-uid: x}, annotations: {slipway.dev/application: platform/base}}, data: {colour: red}}");
    shop.source = inline(configMap("a"));
    shop.sync();

    shop.awaitReason("OwnershipConflict");
    assertThat(colourOf("a")).isEqualTo("red");
  }

  @Test
  void getsNoAccessBeyondWhatTheClusterLists() {
    assertThat(((ClusterAccess.Granted) shop.access).kubeconfig()).isEmpty();

    list(new Tenant("team-b", List.of(ns), "deployer"));
    ClusterAccess unlisted = shop.access;
    platform.remove(Kinds.EXTERNAL_CLUSTER.key("platform", "edge"));
    assertThat(accessOf(cluster.access())).isEqualTo(unlisted);
    assertThat(reason()).isEqualTo("NotATenant");

    list(new Tenant("default", List.of(other), "deployer"));
    assertThat(reason()).isEqualTo("OutsideTenancy");

    shop.serviceAccount = "admin";
    list(new Tenant("default", List.of(ns), "deployer"));
    assertThat(reason()).isEqualTo("OutsideTenancy");
  }

  @Test
  void isNotToldOfTheOwnersSecrets() {
    ClusterAccess.Denied owners =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_CREDENTIALS,
            ClusterAccessReason.KUBECONFIG_MISSING.because("There is no Secret edge-admin"));

    assertThat(accessOf(owners).toString())
        .contains("SharedClusterUnavailable")
        .doesNotContain("edge-admin");
    assertThat(
            ClusterAccess.Denied.of(
                    ApiFailure.noAnswer(new IOException("refused by 192.0.2.1")), "platform/edge")
                .message())
        .doesNotContain("192.0.2.1");
  }

  private String reason() {
    return ((ClusterAccess.Denied) shop.access).obstacle().reason();
  }

  private void list(Tenant tenant) {
    platform.apply(
        Kinds.EXTERNAL_CLUSTER,
        "platform",
        "edge",
        new ExternalClusterSpec(
            new SecretKeyRef("edge-admin", "value"), null, null, List.of(tenant)));
    shop.access = accessOf(cluster.access());
  }

  private ClusterAccess accessOf(ClusterAccess owners) {
    platform.apply(Kinds.APPLICATION, "default", "shop", shop.spec());
    return Tenancies.access(
        new TestRun<>(platform, Kinds.APPLICATION, ApplicationProgress.class, "default", "shop"),
        shop.spec(),
        unused -> owners);
  }

  private static void allow(String namespace, String resources) {
    cluster.apply(
        namespace,
        "platform",
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: deployer}
        rules: [{apiGroups: [""], resources: [%s], verbs: ["*"]}]
        """
            .formatted(resources));
  }
}
