package dev.slipway.talos.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.talos.Fixtures;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What is done to Nodes, on a real API server. */
class NodeWritesTest {
  private static final String OBJECTS =
      """
      {apiVersion: v1, kind: Node, metadata: {name: one}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
      ---
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: keep-web, namespace: default}
      spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: default, labels: {app: web}}
      spec: {nodeName: one, containers: [{name: web, image: web}]}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: agent
        namespace: default
        ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: agent}]
      spec: {nodeName: one, containers: [{name: agent, image: agent}]}
      """;

  private static ThrowawayKubernetes kubernetes;
  private static KubernetesClient client;

  private final ResultRecorder recorder = new ResultRecorder(List.of());

  @BeforeAll
  static void start() {
    kubernetes = ThrowawayKubernetes.start();
    client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
            .editOrNewConfig()
            .withRequestRetryBackoffLimit(0)
            .endConfig()
            .build();
  }

  @AfterAll
  static void stop() {
    client.close();
    kubernetes.close();
  }

  @Test
  void theFirstLookAfterARestartAlreadyHasTheListOfNodes() {
    NodeWatches watches = new NodeWatches();
    var access = new ClusterAccess.Granted(new ClusterId("default", "edge"), "uid", client, "");
    var machine = Kinds.MACHINE.key("default", "edge-cp-1");

    assertThat(
            watches.at(
                access,
                machine,
                new NodeIdentity("edge-cp-1", false, null, List.of(), List.of()),
                () -> {}))
        .contains(List.of());
    watches.close();
  }

  @Test
  void aVolumeIsLocalIfItHoldsDataThatNoOtherNodeCouldServe() {
    List<Node> nodes =
        Stream.of("left", "right")
            .map(
                name ->
                    new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels("kubernetes.io/hostname", name)
                        .endMetadata()
                        .withNewSpec()
                        .endSpec()
                        .build())
            .toList();
    String path = "local: {path: /var/data}";
    String csi = "csi: {driver: example.com, volumeHandle: a}";
    volume("bound", path, "[left]", "Delete", "Bound");
    volume("retained", path, "[left]", "Retain", "Released");
    volume("single", csi, "[left]", "Delete", "Bound");
    volume("replicated", csi, "[left, right]", "Delete", "Bound");
    volume("released", path, "[left]", "Delete", "Released");
    volume("unused", path, "[left]", "Retain", "Available");
    volume("elsewhere", path, "[right]", "Retain", "Bound");
    volume("scratch", path, "[left]", "Delete", "Bound");
    client
        .resource(
            """
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: scratch, namespace: default, ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a}]}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        """)
        .create();
    List<String> local =
        Stream.of("bound", "retained", "single")
            .map(name -> "default/%s (PersistentVolume %s)".formatted(name, name))
            .toList();

    assertThat(LocalVolumes.read(client, "left", nodes)).isEqualTo(local);
    assertThat(LocalVolumes.read(client, "left", nodes.subList(1, 2)))
        .as("once its Node is deleted")
        .isEqualTo(local);
    nodes.get(1).getSpec().setUnschedulable(true);
    assertThat(LocalVolumes.read(client, "left", nodes))
        .contains("default/replicated (PersistentVolume replicated)");
  }

  @Test
  void aLabelThatIsNoLongerWantedGoesAndNobodyElsesDoes() {
    var node =
        client.resource(
            new NodeBuilder()
                .withNewMetadata()
                .withName("two")
                .addToLabels("theirs", "a")
                .endMetadata()
                .build());
    new ManagedNodeLabels(Map.of("tier", "web", "old", "b"), Map.of("note", "c"))
        .applyTo(client, node.create(), recorder);
    ManagedNodeLabels next = new ManagedNodeLabels(Map.of("tier", "api"), Map.of());

    next.applyTo(client, node.get(), recorder);

    Node labelled = node.get();
    assertThat(labelled.getMetadata().getLabels()).isEqualTo(Map.of("theirs", "a", "tier", "api"));
    assertThat(labelled.getMetadata().getAnnotations()).doesNotContainKey("note");
    next.applyTo(client, labelled, recorder);
    assertThat(node.get()).isEqualTo(labelled);
  }

  @Test
  void aBudgetHoldsTheDrainAndIsNamedAndOnlyALiveKubeletIsWaitedFor() {
    create(OBJECTS);
    var web = client.pods().inNamespace("default").withName("web");
    web.editStatus(
        pod ->
            pod.edit()
                .editStatus()
                .withPhase("Running")
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build());
    NodeView node = new NodeView("one", Set.of(), true, "", NodeView.Software.UNKNOWN);

    assertThat(NodeDrain.step(client, node, recorder))
        .isEqualTo(new NodeDrain.Held("default/web", "default/keep-web"));
    assertThat(client.nodes().withName("one").get().getSpec().getUnschedulable()).isTrue();

    client.policy().v1().podDisruptionBudget().inNamespace("default").delete();
    assertThat(NodeDrain.step(client, node, recorder))
        .isEqualTo(new NodeDrain.Stopping("default/web"));
    assertThat(
            NodeDrain.step(
                client,
                new NodeView("one", Set.of(), false, "", NodeView.Software.UNKNOWN),
                recorder))
        .isEqualTo(new NodeDrain.Drained());
    Pod agent = client.pods().inNamespace("default").withName("agent").get();
    assertThat(agent.getMetadata().getDeletionTimestamp()).isNull();
  }

  @Test
  void twoBudgetsOfOnePodHoldTheDrainAndTheOtherPodsStillGo() {
    create(
        """
            {apiVersion: v1, kind: Node, metadata: {name: four}}
            ---
            {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
            ---
            {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}
            ---
            apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: new, namespace: shop}
            spec: {minAvailable: 0, selector: {matchLabels: {app: db}}}
            ---
            apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: old, namespace: shop}
            spec: {minAvailable: 0, selector: {matchLabels: {app: db}}}
            ---
            apiVersion: v1
            kind: Pod
            metadata: {name: db, namespace: shop, labels: {app: db}}
            spec: {nodeName: four, containers: [{name: main, image: any}]}
            ---
            apiVersion: v1
            kind: Pod
            metadata: {name: web, namespace: shop}
            spec: {nodeName: four, containers: [{name: main, image: any}]}
            """);
    var pods = client.pods().inNamespace("shop");
    pods.withName("db")
        .editStatus(pod -> pod.edit().editStatus().withPhase("Running").endStatus().build());
    NodeView node = new NodeView("four", Set.of(), true, "", NodeView.Software.UNKNOWN);

    assertThat(NodeDrain.step(client, node, recorder))
        .isEqualTo(new NodeDrain.Held("shop/db", "shop/new, shop/old"));
    assertThat(pods.withName("web").get().isMarkedForDeletion()).isTrue();
  }

  @Test
  void aPodThatComesBackInSpiteOfTheCordonIsNotEvictedForEver() {
    create(
        """
            {apiVersion: v1, kind: Node, metadata: {name: three}}
            ---
            {apiVersion: v1, kind: Namespace, metadata: {name: cni}}
            ---
            {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: cni}}
            """);
    NodeView node = new NodeView("three", Set.of(), true, "", NodeView.Software.UNKNOWN);
    placeOperator("first");
    assertThat(NodeDrain.step(client, node, recorder))
        .isEqualTo(new NodeDrain.Stopping("cni/first"));

    client.pods().inNamespace("cni").withName("first").withGracePeriod(0).delete();
    placeOperator("second");

    assertThat(NodeDrain.step(client, node, recorder)).isEqualTo(new NodeDrain.Drained());
    NodeDrain.uncordon(client, "three", recorder);
    assertThat(client.nodes().withName("three").get().getMetadata().getAnnotations()).isEmpty();
    assertThat(NodeDrain.step(client, node, recorder))
        .isEqualTo(new NodeDrain.Stopping("cni/second"));
  }

  @Test
  void whatReplicatedStorageKeepsOnANodeCountsAsItsData() {
    create(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: replicas.longhorn.io}
        spec:
          group: longhorn.io
          scope: Namespaced
          names: {plural: replicas, kind: Replica}
          versions:
            - {name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: diskpools.openebs.io}
        spec:
          group: openebs.io
          scope: Namespaced
          names: {plural: diskpools, kind: DiskPool}
          versions:
            - {name: v1beta3, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: rook-ceph-osd-3, namespace: default, labels: {app: rook-ceph-osd}}
        spec:
          selector: {matchLabels: {osd: "3"}}
          template:
            metadata: {labels: {osd: "3"}}
            spec: {nodeSelector: {kubernetes.io/hostname: store}, containers: [{name: osd, image: any}]}
        """);
    await()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                create(
                    "{apiVersion: longhorn.io/v1beta2, kind: Replica, metadata: {name: orders-r-1, namespace: default}, spec: {nodeID: store, diskID: a}}"));

    for (String pool : List.of("full}, status: {used: 4096}", "empty}, status: {used: 0}")) {
      await()
          .ignoreExceptions()
          .untilAsserted(
              () ->
                  create(
                      "{apiVersion: openebs.io/v1beta3, kind: DiskPool, metadata: {namespace: default, name: %s, spec: {node: store}}"
                          .formatted(pool)));
    }

    await()
        .untilAsserted(
            () ->
                assertThat(LocalVolumes.read(client, "store", List.of()))
                    .containsExactlyInAnyOrder(
                        "default/orders-r-1 (Longhorn replica)",
                        "default/rook-ceph-osd-3 (Ceph OSD)",
                        "default/full (Mayastor DiskPool)"));
    assertThat(LocalVolumes.read(client, "other", List.of())).isEmpty();
  }

  @Test
  void aDrainWaitsForVolumesToDetachButNotForThoseOfPodsThatStay() {
    String attachment =
        """
        {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: %1$s},
         spec: {attacher: example.com, nodeName: five, source: {persistentVolumeName: %1$s}}}""";
    create(attachment.formatted("orders"));
    create(attachment.formatted("logs"));
    create(
        """
        {apiVersion: v1, kind: Node, metadata: {name: five}, status: {volumesAttached: [{name: orders, devicePath: ""}]}}
        ---
        {apiVersion: v1, kind: Namespace, metadata: {name: logs}}
        ---
        {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: logs}}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: logs, namespace: logs}
        spec: {volumeName: logs, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: agent, namespace: logs, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, uid: a}]}
        spec: {nodeName: five, containers: [{name: main, image: any}], volumes: [{name: logs, persistentVolumeClaim: {claimName: logs}}]}
        """);
    NodeView node = new NodeView("five", Set.of(), true, "", NodeView.Software.UNKNOWN);

    assertThat(NodeDrain.step(client, node, recorder)).isEqualTo(new NodeDrain.Detaching("orders"));

    client.storage().v1().volumeAttachments().withName("orders").delete();
    assertThat(NodeDrain.step(client, node, recorder)).isEqualTo(new NodeDrain.Drained());
  }

  private static void create(String objects) {
    Fixtures.documents(objects).forEach(object -> client.resource(Json.text(object)).create());
  }

  private void placeOperator(String name) {
    create(
        """
            apiVersion: v1
            kind: Pod
            metadata: {name: %s, namespace: cni}
            spec: {nodeName: three, tolerations: [{operator: Exists}], containers: [{name: main, image: any}]}
            """
            .formatted(name));
  }

  private static void volume(
      String name, String source, String nodes, String policy, String phase) {
    client
        .resource(
            """
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: %s}
        spec:
          %s
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          claimRef: {namespace: default, name: %s}
          persistentVolumeReclaimPolicy: %s
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: %s}]}]}}
        """
                .formatted(name, source, name, policy, nodes))
        .create();
    client
        .persistentVolumes()
        .withName(name)
        .editStatus(volume -> volume.edit().editStatus().withPhase(phase).endStatus().build());
  }
}
