package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineTemplateStatus;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.http.HttpRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Templates, pools and members at the gateway. The tests play the pools and talos services. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class PoolsTest extends GatewayUnderTest {
  private static final String MEMBER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata:
        name: %s
        namespace: %s
        labels: {slipway.dev/pool: web, slipway.dev/version: default}
        ownerReferences: [{kind: MachinePool, name: web, uid: "%s"}]
      spec:
        clusterRef: edge
        role: worker
        hostSelector: {}
        membership:
          template: one
          pins: {talosVersion: v1.12.6, kubernetesVersion: v1.34.3, talosImage: {url: "http://images.example.com/a.raw", checksum: abc}}
          orders: {updates: 1, restarts: 0, reimages: 0}
          mayReboot: true
          nodeLabels: {topology.kubernetes.io/zone: a}
          targetPools: [ingress]
          healthyAfterDrains: 0
          care: {eraseDisks: false}
        %s
      """;

  @Inject ManagementCluster management;

  @Test
  void aTemplateIsImmutableAndOutlastsItsLastMemberAsDoesItsSecret() {
    apply(
        template("one", "{talosConfig: {generateType: none, data: marked}}"),
        template("two", "{}"),
        pool("one", ""));
    JsonNode config = resource("machinetemplates/one").spec().path("talosConfig");
    String secret = config.at("/dataFrom/name").asText();
    addMember("web-1", "talosConfig: " + config);
    awaitUse("one", new MachineTemplateStatus(List.of("web"), 1));
    assertThat(resource("machinetemplates/one").ready()).isTrue();

    assertThat(apply(template("two", "{talosVersion: v1.12.6}")).problem().detail())
        .contains("spec.talosVersion", "is immutable");
    assertThat(call("DELETE", "machinetemplates/one", "").problem().detail())
        .contains("is named by MachinePool web");
    apply(pool("two", ""));
    assertThat(call("DELETE", "machinetemplates/one", "").status()).isEqualTo(200);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> resource("machinetemplates/one").status().phase().equals(Status.DELETING));
    assertThat(apply(pool("one", "")).problem().detail())
        .contains("MachineTemplate one, which is being deleted");
    assertThat(management.secret(namespace, secret)).isPresent();

    call("DELETE", "machinepools/web", "");
    report(resource("machines/web-1"), Status.DELETED);

    awaitGone("machinetemplates/one");
    assertThat(management.secret(namespace, secret)).isEmpty();
  }

  @Test
  void aClusterGoesAfterItsPoolsAndAPoolAfterItsMembers() {
    apply(cluster(false), pool("one", ""));
    addMember("web-1", "");
    Answer diff =
        send(
            request("/api/v1/diff?timeout=1ms")
                .POST(HttpRequest.BodyPublishers.ofString(cluster(true))));
    assertThat(diff.json().path("items"))
        .map(item -> item.path("name").asText())
        .containsExactly("edge", "web");
    assertThat(call("DELETE", "machines/web-1", "").problem().detail()).contains("slipway replace");

    assertThat(call("DELETE", "clusters/edge", "").json().findValuesAsText("name"))
        .containsExactly("edge", "web", "web-1");
    assertThat(apply(pool("one", "").replace("name: web", "name: late")).problem().detail())
        .contains("that Cluster is being deleted");
    report(resource("clusters/edge"), Status.DELETED);
    report(resource("machinepools/web"), Status.DELETED);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> resource("machinepools/web").status().phase().equals(Status.DELETED));
    assertThat(get("clusters/edge").status()).isEqualTo(200);

    report(resource("machines/web-1"), Status.DELETED);
    awaitGone("clusters/edge");
    assertThat(get("machinepools/web").status()).isEqualTo(404);
  }

  @Test
  void aDeleteDoesNotOvertakeTheOrderToKeepADisk() {
    apply(cluster(false), pool("one", ""));
    addMember("web-1", "");
    assertThat(apply(pool("one", ", statefulDisks: {sdb: false}")).status()).isEqualTo(200);

    assertThat(call("DELETE", "machinepools/web", "").problem().detail())
        .contains("has yet to tell Machine web-1 to keep its disks");
    assertThat(call("DELETE", "clusters/edge", "").status()).isEqualTo(409);
    assertThat(resource("machines/web-1").metadata().deleting()).isFalse();
  }

  @Test
  void anActionOnAMemberGoesToItsPool() {
    apply(pool("one", ""), controlPlane("cp", ""));
    addMember("web-1", "");

    assertThat(
            call("POST", "machines/web-1/actions/replace", "").json().at("/items/0/name").asText())
        .isEqualTo("web");
    broker.awaitEvent(
        TOPICS.desiredState(),
        event ->
            event.path("subject").asText().equals("MachinePool/" + namespace + "/web")
                && event.at("/data/actions/0/target").asText().equals("web-1"));
    assertThat(call("POST", "machines/cp/actions/restart", "").problem().detail())
        .contains("is in no MachinePool");
  }

  @Test
  void aTargetPoolListsOnlyMembersThatServe() {
    apply(pool("one", ", namedPorts: {http: 80, node-stats: 9100}"));
    reportMember(addMember("down", ""), false, "[ingress]", "10.0.0.2");
    reportMember(addMember("draining", ""), true, "[]", "10.0.0.3");
    addMember("new", "");
    reportMember(addMember("web-1", ""), true, "[ingress]", "10.0.0.1");
    reportMember(addMember("web-2", ""), true, "[ingress]", "fd00::1");

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .untilAsserted(
            () -> assertThat(targets("ingress")).containsExactly("10.0.0.1:80", "[fd00::1]:80"));
    assertThat(targets("ingress?port=node-stats"))
        .containsExactly("10.0.0.1:9100", "[fd00::1]:9100");
    assertThat(targets("ingress?port=other")).isEmpty();
    Answer answer = get("targetpools/ingress");
    assertThat(answer.contentType()).startsWith("application/json");
    assertThat(answer.json().at("/0/labels/__meta_slipway_zone").asText()).isEqualTo("a");
    assertThat(answer.json().at("/0/labels/__meta_slipway_port_node_stats").asText())
        .isEqualTo("9100");
    assertThat(get("targetpools/unknown").text()).isEqualTo("[]");
  }

  private List<String> targets(String path) {
    return get("targetpools/" + path)
        .json()
        .valueStream()
        .map(group -> group.at("/targets/0").asText())
        .toList();
  }

  private void reportMember(Resource member, boolean available, String targetPools, String ip) {
    ObjectNode details = (ObjectNode) Json.tree(MachineStatus.NONE);
    details.put("available", available).put("talosAddress", ip);
    details.set(
        "membership",
        yaml(
            "{done: {updates: 1, restarts: 0, reimages: 0}, drains: 0, targetPools: "
                + targetPools
                + "}"));
    report(member, "Ready", details);
  }

  private Resource addMember(String name, String more) {
    String key = Kinds.MACHINE.key(namespace, name).toString();
    JsonNode member =
        yaml(
            MEMBER.formatted(name, namespace, resource("machinepools/web").metadata().uid(), more));
    broker.send(
        TOPICS.childSpec(),
        key,
        Json.text(CloudEvent.of("/test", EventTypes.SPEC_APPLY, key, next(), member)));
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get("machines/" + name).status() == 200);
    return resource("machines/" + name);
  }

  private void awaitUse(String template, MachineTemplateStatus use) {
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(
            () -> resource("machinetemplates/" + template).status(),
            status ->
                status.observedGeneration() > 0
                    && Kinds.MACHINE_TEMPLATE.readDetails(status).equals(use));
  }

  private String template(String name, String spec) {
    return document("MachineTemplate", name, spec);
  }

  private String pool(String template, String more) {
    return document(
        "MachinePool", "web", "{clusterRef: edge, instanceTemplate: " + template + more + "}");
  }

  private static JsonNode yaml(String text) {
    return Documents.read(text).get(0).content();
  }
}
