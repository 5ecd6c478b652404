package dev.slipway.reconciler.cluster;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** One cluster, shared by its Applications. A kind is watched while any of them uses it. */
public final class ClusterView {

  private final KubernetesClient client;
  private final KubeApi api;
  private final Discovery discovery;
  private final Executor background;
  private final Map<ResourceType, KindWatch> watches = new HashMap<>();
  private final Map<ObjectId, CompletableFuture<Boolean>> inUse = new ConcurrentHashMap<>();

  ClusterView(KubernetesClient client, Executor background) {
    this.client = client;
    this.api = new KubeApi(client);
    this.discovery = new Discovery(api);
    this.background = background;
  }

  public KubeApi api() {
    return api;
  }

  /** Keeps two Applications from both finding an object free, and both taking it. */
  public void exclusively(ObjectId id, Runnable work) {
    CompletableFuture<Boolean> mine = new CompletableFuture<>();
    CompletableFuture<Boolean> before = inUse.put(id, mine);
    try {
      if (before != null) {
        before.join();
      }
      work.run();
    } finally {
      inUse.remove(id, mine);
      mine.complete(true);
    }
  }

  /** Some of the owner's objects that have changed since it last asked. It is only a hint. */
  public synchronized List<ObjectId> takeChanged(Owner owner) {
    return watches.values().stream().flatMap(watch -> watch.takeChanged(owner).stream()).toList();
  }

  public Optional<ResourceType> typeOf(String apiVersion, String kind) {
    return discovery.find(apiVersion, kind);
  }

  public Optional<ResourceType> typeInAnyVersion(ObjectId id) {
    return discovery.findInAnyVersion(id.group(), id.kind());
  }

  /** What a watch that happens to run knows of an object. It starts none. */
  public Optional<Live> peek(ResourceType type, ObjectId id) {
    KindWatch watch;
    synchronized (this) {
      watch = watches.get(type);
    }
    return watch == null || watch.trouble().isPresent() ? Optional.empty() : watch.find(id);
  }

  /** The workloads of a namespace that an autoscaler targets; none if that may not be asked. */
  public Set<ObjectId> autoscaledIn(String namespace) {
    String path =
        ResourceType.AUTOSCALER.path()
            + "?fieldSelector="
            + ResourceType.encode("metadata.namespace=" + namespace);
    try {
      return api.get(path).path("items").valueStream().map(ScaleTargets::targetOf).collect(toSet());
    } catch (ApiFailure failure) {
      if (failure.forbidden() || failure.notFound()) {
        return Set.of();
      }
      throw failure;
    }
  }

  /** The Pods of a namespace that have a label; none if that may not be asked. */
  public List<ObjectNode> pods(String namespace, String label, String value) {
    String path =
        "/api/v1/namespaces/"
            + ResourceType.encode(namespace)
            + "/pods?labelSelector="
            + ResourceType.encode(label + "=" + value);
    try {
      // The items of a list leave their type out.
      return api.get(path)
          .path("items")
          .valueStream()
          .map(pod -> ((ObjectNode) pod).put("apiVersion", "v1").put("kind", "Pod"))
          .toList();
    } catch (ApiFailure failure) {
      if (failure.forbidden()) {
        return List.of();
      }
      throw failure;
    }
  }

  Discovery discovery() {
    return discovery;
  }

  /** Its client is closed when the cluster is deleted. */
  boolean abandoned() {
    return client.getHttpClient().isClosed();
  }

  boolean uses(KubernetesClient other) {
    return client.equals(other);
  }

  synchronized KindWatch subscribe(ResourceType type, String ownerUid, Runnable waker) {
    KindWatch watch = watches.get(type);
    if (watch == null) {
      watch = new KindWatch(api, type, background);
      watches.put(type, watch);
      watch.start();
    }
    watch.subscribe(ownerUid, waker);
    return watch;
  }

  /** Ends an owner's subscriptions, but for these kinds. */
  synchronized void unsubscribe(String ownerUid, Set<ResourceType> except) {
    for (KindWatch watch : List.copyOf(watches.values())) {
      if (!except.contains(watch.type()) && watch.unsubscribe(ownerUid)) {
        watches.remove(watch.type());
        watch.close();
      }
    }
  }

  /** The cluster no longer serves this kind. */
  synchronized void drop(KindWatch watch) {
    discovery.forget(watch.type());
    watches.remove(watch.type(), watch);
    watch.close();
  }

  synchronized void close() {
    watches.values().forEach(KindWatch::close);
    watches.clear();
  }
}
