package dev.slipway.simulator.kubelet;

import static java.util.stream.Collectors.toSet;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.RetryQueue;
import dev.slipway.simulator.traffic.TrafficSource;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The kubelets of one cluster, on one thread and one pair of watches. */
public final class Kubelets implements AutoCloseable {
  private static final String BY_NODE = "node";

  private sealed interface Task {}

  private record Start() implements Task {}

  private record CreateWorkloads() implements Task {}

  private record SyncNode(String name) implements Task {}

  private record RenewLease(String name) implements Task {}

  private record SyncPod(String key) implements Task {}

  private record SyncTigera() implements Task {}

  private final KubernetesClient client;
  private final ParsedConfig controlPlane;
  private final PodAddresses addresses = new PodAddresses();
  private final NodeReporter reporter;
  private final PodRunner runner;
  private final TigeraOperator tigera;
  private final RetryQueue<Task> queue;
  private final SharedIndexInformer<Node> nodes;
  private final SharedIndexInformer<Pod> pods;
  private volatile Map<String, Kubelet> running = Map.of();

  /** Starts to watch an API server that answers, and owns the client from here on. */
  public Kubelets(
      KubernetesClient client,
      ParsedConfig controlPlane,
      Map<String, Kubelet> kubelets,
      Clock clock) {
    this.client = client;
    this.controlPlane = controlPlane;
    this.running = kubelets;
    this.reporter = new NodeReporter(client, clock);
    this.runner = new PodRunner(client, addresses, clock);
    this.queue = new RetryQueue<>("kubelets-" + controlPlane.clusterName(), this::run);
    this.tigera = new TigeraOperator(client, () -> queue.add(new SyncTigera()));
    this.nodes = client.nodes().runnableInformer(0);
    this.pods = client.pods().inAnyNamespace().runnableInformer(0);
    pods.addIndexers(
        Map.of(BY_NODE, pod -> Stream.ofNullable(pod.getSpec().getNodeName()).toList()));
    nodes.addEventHandler(
        KubeHelpers.onAnyChange(node -> nodeChanged(node.getMetadata().getName())));
    pods.addEventHandler(KubeHelpers.onAnyChange(this::podChanged));
    // The first list is tried until it succeeds, like every later one.
    nodes.exceptionHandler((started, error) -> true);
    pods.exceptionHandler((started, error) -> true);
    queue.add(new Start());
  }

  /** Says which kubelets run now. */
  public void setRunning(Map<String, Kubelet> kubelets) {
    Map<String, Kubelet> before = running;
    running = kubelets;
    Stream.concat(before.keySet().stream(), kubelets.keySet().stream())
        .filter(name -> !Objects.equals(before.get(name), kubelets.get(name)))
        .forEach(this::nodeChanged);
    if (!controlPlanes(before).equals(controlPlanes(kubelets)) && pods.hasSynced()) {
      queue.add(new CreateWorkloads());
    }
  }

  private static Set<Kubelet> controlPlanes(Map<String, Kubelet> kubelets) {
    return kubelets.values().stream()
        .filter(kubelet -> kubelet.config().controlPlane())
        .collect(toSet());
  }

  /** Returns the Nodes and Pods that would answer requests. */
  public List<TrafficSource> serving() {
    List<TrafficSource> sources = new ArrayList<>();
    for (Kubelet kubelet : running.values()) {
      Node registered = nodes.getStore().getByKey(kubelet.nodeName());
      if (registered == null) {
        continue;
      }
      TrafficSource.Node node =
          new TrafficSource.Node(
              kubelet.talos().bootId().toString(),
              controlPlane.clusterName(),
              kubelet.nodeName(),
              registered.getMetadata().getLabels(),
              kubelet.hardware().cpus());
      sources.add(node);
      for (Pod pod : pods.getIndexer().byIndex(BY_NODE, node.name())) {
        if (PodFacts.ready(pod)
            && !PodFacts.onHostNetwork(pod)
            && !pod.getMetadata().getNamespace().equals("kube-system")) {
          sources.add(
              new TrafficSource.Pod(
                  pod.getMetadata().getUid(),
                  node,
                  pod.getMetadata().getNamespace(),
                  pod.getMetadata().getName(),
                  PodFacts.workload(pod),
                  pod.getSpec().getContainers().get(0).getImage(),
                  pod.getMetadata().getLabels(),
                  Instant.parse(pod.getStatus().getStartTime())));
        }
      }
    }
    return sources;
  }

  @Override
  public void close() {
    queue.close();
    client.close();
  }

  private void nodeChanged(String name) {
    queue.add(new SyncNode(name));
    pods.getIndexer()
        .byIndex(BY_NODE, name)
        .forEach(pod -> queue.add(new SyncPod(Cache.metaNamespaceKeyFunc(pod))));
  }

  private void podChanged(Pod pod) {
    String key = Cache.metaNamespaceKeyFunc(pod);
    Pod present = pods.getStore().getByKey(key);
    if (present == null || !present.getMetadata().getUid().equals(pod.getMetadata().getUid())) {
      addresses.release(pod);
    } else {
      addresses.remember(pod);
    }
    if (pod.getSpec().getNodeName() != null) {
      queue.add(new SyncPod(key));
      if (PodFacts.installsCni(pod) || StaticPods.isMirror(pod)) {
        queue.add(new SyncNode(pod.getSpec().getNodeName()));
      }
    }
    if (TigeraOperator.isOperator(pod)
        || (present == null && pod.getMetadata().getNamespace().equals(TigeraOperator.NAMESPACE))) {
      queue.add(new SyncTigera());
    }
  }

  private void run(Task task) {
    if (task instanceof Start) {
      start();
    } else if (task instanceof CreateWorkloads) {
      running.values().stream()
          .filter(kubelet -> kubelet.config().controlPlane())
          .findFirst()
          .ifPresentOrElse(
              kubelet -> TalosWorkloads.create(client, kubelet.config(), kubelet.talos().image()),
              () -> queue.addAfter(task, Duration.ofSeconds(1)));
    } else if (task instanceof SyncNode node) {
      syncNode(node.name());
    } else if (task instanceof RenewLease lease) {
      renewLease(lease.name());
    } else if (task instanceof SyncPod pod) {
      syncPod(pod.key());
    } else if (task instanceof SyncTigera) {
      pods.getStore().list().stream()
          .filter(pod -> TigeraOperator.isOperator(pod) && PodFacts.ready(pod))
          .findFirst()
          .ifPresent(tigera::operate);
    }
  }

  /** Blocks the queue until both caches are full, so that nothing is decided on half of them. */
  private void start() {
    nodes.run();
    pods.run();
    pods.getStore().list().forEach(addresses::remember);
    running.keySet().forEach(this::nodeChanged);
    queue.add(new CreateWorkloads());
  }

  private void syncNode(String name) {
    Node node = nodes.getStore().getByKey(name);
    Kubelet kubelet = running.get(name);
    if (kubelet == null) {
      if (node != null) {
        reporter.reportSilent(node);
      }
    } else if (node == null) {
      reporter.register(kubelet);
    } else {
      queue.addAfter(new RenewLease(name), NodeReporter.LEASE_RENEWAL);
      reporter.report(
          node,
          kubelet,
          pods.getIndexer().byIndex(BY_NODE, name).stream()
              .anyMatch(pod -> PodFacts.installsCni(pod) && PodFacts.ready(pod)));
      StaticPods.mirror(client, node, kubelet, pods.getIndexer().byIndex(BY_NODE, name));
    }
  }

  private void renewLease(String name) {
    Node node = nodes.getStore().getByKey(name);
    if (node != null && running.containsKey(name)) {
      reporter.renewLease(node);
      queue.addAfter(new RenewLease(name), NodeReporter.LEASE_RENEWAL);
    }
  }

  private void syncPod(String key) {
    Pod pod = pods.getStore().getByKey(key);
    if (pod == null || pod.getSpec().getNodeName() == null) {
      return;
    }
    Node node = nodes.getStore().getByKey(pod.getSpec().getNodeName());
    Kubelet kubelet = running.get(pod.getSpec().getNodeName());
    if (kubelet == null) {
      runner.abandon(pod);
    } else if (node != null) {
      runner.run(pod, node, kubelet).ifPresent(delay -> queue.addAfter(new SyncPod(key), delay));
    }
  }
}
