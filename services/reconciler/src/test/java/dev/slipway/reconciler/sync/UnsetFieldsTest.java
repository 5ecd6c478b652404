package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.preview.Preview;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fields that a manifest does not settle: empty ones, defaults, and replicas that it drops. */
class UnsetFieldsTest extends SyncFixture {
  private static final ResourceType ROLE =
      new ResourceType("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", false);
  private static final String RULES = "[{apiGroups: [''], resources: [pods], verbs: [get]}]";

  @ParameterizedTest
  @ValueSource(strings = {"kubectl", "some-script"})
  void aPolicyThatAllowsNothingIsHealedWhoeverOpensIt(String manager) {
    ResourceType type =
        new ResourceType("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", true);
    String policy =
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, ingress: [%s]}}";
    TestApplication shop = synced(policy.formatted(""));

    cluster.apply(ns, manager, policy.formatted("{}"));

    shop.until(() -> cluster.get(type, ns, "deny").at("/spec/ingress").isEmpty());
    assertThat(shop.changes()).contains("updated deny");
  }

  @Test
  void whatIsDeclaredEmptyIsTheControllersThatFillsItAndNoPersons() {
    String role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "
            + ns
            + "%s}, rules: %s}";
    String aggregated =
        role.replace(
            "rules:", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}, rules:");
    TestApplication shop =
        synced(aggregated.formatted("", "[]"), configMap("a").replace("blue", "''"));
    cluster.apply(ns, "clusterrole-aggregation-controller", role.formatted("", RULES));
    JsonNode filled = cluster.get(ROLE, "", ns);

    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: edited}");
    shop.until(() -> colourOf("a").isEmpty());
    restart(shop);
    assertThat(cluster.get(ROLE, "", ns)).isEqualTo(filled);

    shop.source = inline(aggregated.formatted(", labels: {new: label}", "[]"), configMap("a"));
    shop.wake();
    assertThat(cluster.get(ROLE, "", ns).at("/metadata/labels/new").asText()).isEqualTo("label");
    assertThat(cluster.get(ROLE, "", ns).path("rules")).isEqualTo(filled.path("rules"));
    assertThat(shop.report.readiness().holds()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "replicas: 1"})
  void aCommitThatAddsAnAutoscalerEndsNoPod(String replicas) {
    TestApplication shop =
        application("shop", inline(deployment("web").replace("replicas: 1", "replicas: 6")));
    shop.wake();

    shop.source =
        inline(
            deployment("web").replace("replicas: 1", replicas),
            """
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, annotations: {slipway.dev/wave: '1'}},
             spec: {minReplicas: 6, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}""");
    shop.wake();
    shop.sync();

    // The generation would show a count that was 1 for a moment.
    assertThat(web().at("/spec/replicas").asInt()).isEqualTo(6);
    assertThat(web().at("/metadata/generation").asInt()).isEqualTo(2);
  }

  @Test
  void aDefaultThatExcludesANewFieldIsReset() throws Throwable {
    TestApplication shop = application("shop", inline(deployment("web")));
    shop.wake();
    String uid = cluster.uid(DEPLOYMENT, ns, "web");

    shop.source =
        inline(
            deployment("web").replace("replicas: 1", "replicas: 1\n  strategy: {type: Recreate}"));
    assertThat(shop.preview(shop.source))
        .extracting(Preview.Change::impact)
        .containsExactly(Preview.Impact.UPDATE);
    shop.wake();

    assertThat(web().at("/spec/strategy").toString()).isEqualTo("{\"type\":\"Recreate\"}");
    assertThat(cluster.uid(DEPLOYMENT, ns, "web")).isEqualTo(uid);
    assertThat(writesOf(shop::sync)).isEmpty();
    shop.source = inline(deployment("web"));
    shop.wake();
    assertThat(web().at("/spec/strategy/type").asText()).isEqualTo("RollingUpdate");
  }

  @Test
  void soIsWhatAnotherManagerSetAndNothingElseOfItsOwn() {
    String theirs =
        deployment("web")
            .replace(
                "image: web:1",
                "image: web:1\n          env: [{name: A, value: x}, {name: THEIRS, value: z}]\n          livenessProbe: {tcpSocket: {port: 80}}");
    cluster.apply(ns, "terraform", theirs);

    application(
            "shop",
            inline(
                deployment("web")
                    .replace(
                        "image: web:1",
                        "image: web:1\n          env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]\n          livenessProbe: {exec: {command: [ls]}}")))
        .wake();

    assertThat(web().at("/spec/template/spec/containers/0").toString())
        .contains("fieldRef", "exec", "THEIRS")
        .doesNotContain("tcpSocket");
  }

  @Test
  void aManifestThatIsInvalidByItselfChangesNothing() {
    TestApplication shop = application("shop", inline(deployment("web")));
    shop.wake();
    JsonNode before = web();

    shop.source =
        inline(
            deployment("web").replace("replicas: 1", "replicas: -1\n  strategy: {type: Recreate}"));
    shop.wake();

    assertThat(shop.report.readiness().message()).contains("spec.replicas");
    assertThat(web()).isEqualTo(before);
  }

  private JsonNode web() {
    return cluster.get(DEPLOYMENT, ns, "web");
  }
}
