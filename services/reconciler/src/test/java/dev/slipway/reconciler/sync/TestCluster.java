package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.table.ClusterId;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real API server, with a record of Slipway's calls and a second client that plays a person. */
final class TestCluster implements AutoCloseable {
  static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps", true);
  static final ResourceType SECRET = new ResourceType("v1", "Secret", "secrets", true);
  static final ResourceType SERVICE = new ResourceType("v1", "Service", "services", true);
  static final ResourceType DEPLOYMENT =
      new ResourceType("apps/v1", "Deployment", "deployments", true);

  static final ResourceType JOB = new ResourceType("batch/v1", "Job", "jobs", true);
  static final ResourceType CLAIM =
      new ResourceType("v1", "PersistentVolumeClaim", "persistentvolumeclaims", true);

  final ThrowawayKubernetes server;
  final List<String> calls = new CopyOnWriteArrayList<>();
  final KubernetesClient slipway;
  final KubernetesClient kubectl;

  TestCluster(ThrowawayKubernetes server) {
    this.server = server;
    slipway = client("slipway", calls);
    kubectl = client("kubectl-patch", new CopyOnWriteArrayList<>());
  }

  ClusterAccess.Granted access() {
    return new ClusterAccess.Granted(new ClusterId("default", "test"), "cluster-uid", slipway, "");
  }

  List<String> writes() {
    return calls.stream().filter(call -> !call.startsWith("GET")).toList();
  }

  /** A missing node if there is no such object. */
  JsonNode get(ResourceType type, String namespace, String name) {
    return new KubeApi(kubectl)
        .find(type.path(id(namespace, name)))
        .map(JsonNode.class::cast)
        .orElse(Json.mapper().missingNode());
  }

  void patch(ResourceType type, String namespace, String name, String yaml) {
    new KubeApi(kubectl)
        .mergePatch(type, id(namespace, name), Documents.read(yaml).get(0).content());
  }

  void delete(ResourceType type, String namespace, String name) {
    new KubeApi(kubectl)
        .delete(type, id(namespace, name), get(type, namespace, name).at("/metadata/uid").asText());
  }

  /** Plays the controller that this server lacks. */
  void finishRollout(String namespace, String name) {
    finishRollout(
        namespace, name, get(DEPLOYMENT, namespace, name).at("/metadata/generation").asInt());
  }

  void finishRollout(String namespace, String name, int generation) {
    JsonNode deployment = get(DEPLOYMENT, namespace, name);
    ObjectNode status = deployment.deepCopy();
    int replicas = deployment.at("/spec/replicas").asInt();
    ObjectNode counts = status.putObject("status");
    counts.put("observedGeneration", generation);
    List.of("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        .forEach(field -> counts.put(field, replicas));
    kubectl.raw(DEPLOYMENT.path(id(namespace, name)) + "/status", "PUT", Json.text(status));
  }

  void finishJob(String namespace, String name, boolean succeeded) {
    String status =
        succeeded
            ? "{succeeded: 1, startTime: '%1$s', completionTime: '%1$s', conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]}"
            : "{failed: 1, startTime: '%1$s', conditions: [{type: FailureTarget, status: 'True'}, {type: Failed, status: 'True', reason: BackoffLimitExceeded}]}";
    ObjectNode job = get(JOB, namespace, name).deepCopy();
    job.set("status", Documents.read(status.formatted("2026-01-01T00:00:00Z")).get(0).content());
    kubectl.raw(JOB.path(id(namespace, name)) + "/status", "PUT", Json.text(job));
  }

  void setStatus(ResourceType type, String namespace, String name, String yaml) {
    ObjectNode object = get(type, namespace, name).deepCopy();
    // A status is written whole, whatever a run has applied since the read.
    object.withObject("/metadata").remove("resourceVersion");
    object.set("status", Documents.read(yaml).get(0).content());
    kubectl.raw(type.path(id(namespace, name)) + "/status", "PUT", Json.text(object));
  }

  /** Creates an object, as a client-side tool of this name would. */
  void create(ResourceType type, String namespace, String manager, String yaml) {
    ensureNamespace(namespace);
    String path = type.path(id(namespace, "x")).replaceFirst("/x$", "");
    kubectl.raw(
        path + "?fieldManager=" + manager,
        "POST",
        Json.text(Documents.read(yaml).get(0).content()));
  }

  /** A server-side apply by another manager. */
  void apply(String namespace, String manager, String yaml) {
    ensureNamespace(namespace);
    kubectl
        .resource(Json.text(Documents.read(yaml).get(0).content()))
        .inNamespace(namespace)
        .fieldManager(manager)
        .forceConflicts()
        .serverSideApply();
  }

  void ensureNamespace(String name) {
    kubectl
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .serverSideApply();
  }

  String uid(ResourceType type, String namespace, String name) {
    return get(type, namespace, name).at("/metadata/uid").asText();
  }

  @Override
  public void close() {
    slipway.close();
    kubectl.close();
  }

  private static ObjectId id(String namespace, String name) {
    return new ObjectId("", "", namespace, name);
  }

  private KubernetesClient client(String agent, List<String> record) {
    Config config = Config.fromKubeconfig(server.kubeconfig());
    config.setUserAgent(agent);
    config.setRequestRetryBackoffLimit(1);
    Interceptor recorder =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            record.add(request.method() + " " + request.uri().getPath());
          }
        };
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("record", recorder))
        .build();
  }
}
