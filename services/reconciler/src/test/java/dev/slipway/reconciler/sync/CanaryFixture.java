package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * An Application with {@code promotion}. The test plays the promotion service and the Deployment
 * controller.
 */
abstract class CanaryFixture extends SyncFixture {
  static final String SERVICE =
      """
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 8080}]}
      """;

  TestApplication shop;
  String stable;

  static String web(int version, int replicas) {
    return """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, annotations: {slipway.dev/prune: "false"}}
        spec:
          replicas: %s
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: web
                  image: web:%s
                  envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]
        """
        .formatted(replicas, version);
  }

  static String settings(String colour) {
    return configMap("settings").replace("blue", colour);
  }

  static String login(String password) {
    return "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "
        + password
        + "}}";
  }

  void install(String httpRoute, String... more) throws Exception {
    write("settings", settings("blue"));
    write("login", login("hunter2"));
    write("service", SERVICE);
    for (int i = 0; i < more.length; i++) {
      write("more-" + i, more[i]);
    }
    write("web", web(1, 4));
    stable = repository.commit();
    shop = application("shop", git());
    shop.promotion = new ApplicationSpec.Promotion("standard", httpRoute);
    shop.wake();
    awaitReady();
  }

  void write(String file, String content) throws IOException {
    repository.write("deploy/" + file + ".yaml", content);
  }

  String push() throws Exception {
    String revision = repository.commit();
    shop.askForSync();
    return revision;
  }

  /** Commits a version of the Deployment, and returns once its Rollout is there. */
  String release(int version) throws Exception {
    write("web", web(version, 4));
    String revision = push();
    awaitRolloutOf(revision);
    return revision;
  }

  void awaitRolloutOf(String revision) {
    shop.until(
        () ->
            !shop.rollouts.names.isEmpty()
                && shop.rollouts.newest().canaryRevision().equals(revision));
  }

  /** What the status says of the newest Rollout's canary. */
  CanaryState canary() {
    return shop.status().rollouts().stream()
        .filter(
            seen ->
                seen.name().equals(shop.rollouts.newestName())
                    && seen.goesWith(shop.rollouts.newest()))
        .map(RolloutObservation::canary)
        .findFirst()
        .orElse(CanaryState.STARTING);
  }

  /** Returns the weight that is reached. */
  double step(int step, int weight, boolean shadow) {
    shop.rollouts.want(step, weight, shadow);
    whilePodsStart(
        () -> {
          CanaryState.Reached reached = canary().reached();
          return reached != null && reached.step() == step && reached.ready();
        });
    return canary().reached().weight();
  }

  void awaitReady() {
    whilePodsStart(() -> shop.report.readiness().holds());
  }

  void awaitRejection() {
    whilePodsStart(() -> shop.report.readiness().reason().equals("RevisionRejected"));
  }

  void whilePodsStart(BooleanSupplier condition) {
    shop.until(
        () -> {
          for (JsonNode deployment : all(DEPLOYMENT)) {
            if (deployment.at("/status/observedGeneration").asLong()
                < deployment.at("/metadata/generation").asLong()) {
              try {
                cluster.finishRollout(ns, deployment.at("/metadata/name").asText());
              } catch (KubernetesClientException | ClassCastException changedMeanwhile) {
                return false;
              }
            }
          }
          return condition.getAsBoolean();
        });
  }

  /** Plays a Deployment that has stopped its old Pods, and whose new ones cannot start. */
  void losePods(String name) {
    cluster.setStatus(
        DEPLOYMENT,
        ns,
        name,
        "{observedGeneration: %s, replicas: 1, updatedReplicas: 1}"
            .formatted(deployed(name).at("/metadata/generation")));
  }

  /** Lets the canary pass, and stable fail to start its revision. */
  void promoteIntoAnOutage() {
    shop.rollouts.decide(RolloutStatus.Result.PROMOTED);
    shop.until(() -> imageOf("web").equals("web:2"));
    losePods("web");
    shop.wake();
  }

  /** The name of an object's copy for the newest attempt. */
  String twin(String name) {
    return name + "-canary" + shop.rollouts.newestName().substring("shop".length());
  }

  JsonNode deployed(String name) {
    return cluster.get(DEPLOYMENT, ns, name);
  }

  String imageOf(String name) {
    return deployed(name).at("/spec/template/spec/containers/0/image").asText();
  }

  int replicasOf(String name) {
    return deployed(name).at("/spec/replicas").asInt();
  }

  List<String> canaryObjects() {
    return Stream.of(DEPLOYMENT, TestCluster.CONFIG_MAP, TestCluster.SECRET, TestCluster.SERVICE)
        .flatMap(type -> all(type).stream())
        .map(object -> object.at("/metadata/name").asText())
        .filter(name -> name.contains("-canary-"))
        .toList();
  }

  /** Each change as its impact and name, with an attempt's id left out. */
  List<String> diff() {
    return shop.preview(shop.source).stream()
        .map(
            change ->
                change.impact().wireName()
                    + " "
                    + change.ref().name().replaceAll(".*/|(?<=-canary)-.*", ""))
        .toList();
  }

  private List<JsonNode> all(ResourceType type) {
    return new KubeApi(cluster.kubectl)
        .get(type.path() + "?fieldSelector=metadata.namespace=" + ns)
        .path("items")
        .valueStream()
        .toList();
  }
}
