package dev.slipway.kube.watch;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.Confinement;
import dev.slipway.kube.api.Discovery;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One cluster, shared by its Applications, or by those of one tenant. A kind is watched while any
 * of them uses it.
 */
public final class ClusterView {

  private final KubernetesClient client;
  private final KubeApi api;
  private final Discovery discovery;
  private final Executor background;
  private final Map<WatchSelector, KindWatch> watches = new HashMap<>();
  private final Map<ObjectId, CompletableFuture<Boolean>> inUse = new ConcurrentHashMap<>();

  private volatile @Nullable SeenNamespace lastNamespace;

  private record SeenNamespace(String name, long nanos) {}

  ClusterView(KubernetesClient client, @Nullable Confinement confinement, Executor background) {
    this.client = client;
    this.api = new KubeApi(client, confinement);
    this.discovery = new Discovery(api);
    this.background = background;
  }

  public KubeApi api() {
    return api;
  }

  /**
   * Creates a namespace that is missing. Applications that arrive together mostly share one, so it
   * is asked for once a second. If it stays missing, each object that needs it fails and says so.
   */
  public void ensureNamespace(String name, Predicate<String> ensure) {
    SeenNamespace last = lastNamespace;
    long now = System.nanoTime();
    boolean known =
        last != null
            && last.name().equals(name)
            && now - last.nanos() < TimeUnit.SECONDS.toNanos(1);
    if (!known && ensure.test(name)) {
      lastNamespace = new SeenNamespace(name, now);
    }
  }

  /** Locks one object, so that two Applications cannot both find it unowned and take it. */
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
  public synchronized List<ObjectId> takeChanged(OwnerMark owner) {
    return watches.values().stream().flatMap(watch -> watch.takeChanged(owner).stream()).toList();
  }

  public Optional<ResourceType> typeOf(String apiVersion, String kind) {
    return discovery.find(apiVersion, kind);
  }

  public Optional<ResourceType> typeInAnyVersion(ObjectId id) {
    return discovery.findInAnyVersion(id.group(), id.kind());
  }

  /** What a watch that happens to run knows of an object. It starts none. */
  public Optional<LiveObject> peek(ResourceType type, ObjectId id) {
    KindWatch watch;
    synchronized (this) {
      watch = watches.get(WatchSelector.ofApplications(type, scopeOf(id.namespace())));
    }
    return watch == null || watch.lastFailure().isPresent() ? Optional.empty() : watch.find(id);
  }

  /** The workloads of a namespace that an autoscaler targets; none if that may not be asked. */
  public Set<ObjectId> autoscaledIn(String namespace) {
    return listIfAllowed(ResourceType.AUTOSCALER, namespace, "").stream()
        .map(autoscaler -> ScaleTargets.targetOf(autoscaler, namespace))
        .collect(toSet());
  }

  private List<ObjectNode> listIfAllowed(ResourceType type, String namespace, String query) {
    return ApiFailure.tolerating(
            failure -> failure.forbidden() || failure.notFound(),
            () -> api.list(type, namespace, query))
        .orElse(List.of());
  }

  public Discovery discovery() {
    return discovery;
  }

  /** The namespace of the watch that shows an object: all at once, except for a tenant. */
  String scopeOf(String namespace) {
    return api.confinement().isPresent() ? namespace : "";
  }

  /** Its client is closed when the cluster is deleted. */
  boolean abandoned() {
    return client.getHttpClient().isClosed();
  }

  boolean uses(KubernetesClient other) {
    return client.equals(other);
  }

  synchronized KindWatch subscribe(WatchSelector selector, String ownerUid, Runnable waker) {
    KindWatch watch = watches.get(selector);
    if (watch == null) {
      watch = new KindWatch(api, selector, background);
      watches.put(selector, watch);
      watch.subscribe(ownerUid, waker);
      watch.start();
    }
    watch.subscribe(ownerUid, waker);
    return watch;
  }

  /** Ends an owner's subscriptions. */
  public void leave(String ownerUid) {
    unsubscribe(ownerUid, Set.of());
  }

  /** Ends an owner's subscriptions, except these. */
  synchronized void unsubscribe(String ownerUid, Set<WatchSelector> except) {
    for (KindWatch watch : List.copyOf(watches.values())) {
      if (!except.contains(watch.selector()) && watch.unsubscribe(ownerUid)) {
        watches.remove(watch.selector());
        watch.close();
      }
    }
  }

  /** The cluster no longer serves this kind. */
  synchronized void drop(KindWatch watch) {
    discovery.forget(watch.type());
    watches.remove(watch.selector(), watch);
    watch.close();
  }

  synchronized void close() {
    watches.values().forEach(KindWatch::close);
    watches.clear();
  }
}
