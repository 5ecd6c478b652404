package dev.slipway.inventory.metal3;

import dev.slipway.inventory.InventoryReason;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.process.Threads;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Holds every BareMetalHost, from one informer. It may lag, so it only suggests candidates. The API
 * server has the last word.
 */
@Singleton
public class HostCache implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(HostCache.class);
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);
  private static final Duration PROBE_INTERVAL_IN_OUTAGE = Duration.ofSeconds(1);
  private static final Duration FIRST_LIST_LIMIT = Duration.ofMinutes(1);

  /** Called on the cache's threads, so it must not block. */
  public interface Listener {
    /** Called once with the old and once with the new version of a host, where each exists. */
    void changed(Metal3Host host);

    /** The hosts have become unreadable, or readable again. */
    default void outageChanged() {}
  }

  private final Metal3Client metal3;
  private final Map<ObjectRef, Metal3Host> hosts = new ConcurrentHashMap<>();
  private final HostIndex index = new HostIndex();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> firstTry = new CompletableFuture<>();
  private volatile @Nullable Obstacle outage =
      InventoryReason.READING_HOSTS.because("Reading the BareMetalHosts of the management cluster");
  private volatile @Nullable SharedIndexInformer<GenericKubernetesResource> informer;
  private @Nullable Thread watchThread;

  public HostCache(Metal3Client metal3) {
    this.metal3 = metal3;
  }

  /** The first listener starts the informer. */
  public synchronized void subscribe(Listener listener) {
    listeners.add(listener);
    if (watchThread == null) {
      watchThread = Threads.start("inventory-hosts", this::keepWatching);
    }
  }

  /**
   * Why the cache cannot be relied on; empty if it can. It waits for the first list, so that a
   * restart does not make every Host not Ready.
   */
  public Optional<Obstacle> outage() {
    firstTry.completeOnTimeout(false, FIRST_LIST_LIMIT.toSeconds(), TimeUnit.SECONDS).join();
    return Optional.ofNullable(outage);
  }

  public Optional<Metal3Host> get(ObjectRef host) {
    return Optional.ofNullable(hosts.get(host));
  }

  public Stream<Metal3Host> all() {
    return hosts.values().stream();
  }

  /** The hosts whose consumerRef has this claim's name. */
  public List<Metal3Host> claimedBy(ResourceKey claim) {
    return index.claimedBy(claim);
  }

  /**
   * The smallest host without a consumer that passes the test, which must not block. The selector
   * only narrows the search: the test decides.
   */
  public Optional<Metal3Host> smallestUntaken(
      String namespace, HostSelector selector, Predicate<Metal3Host> test) {
    return index.smallestUntaken(namespace, selector, test);
  }

  @PreDestroy
  @Override
  public synchronized void close() {
    Threads.stop(watchThread);
    stopInformer();
  }

  // An informer reconnects silently, so only a separate call shows that the API server is down.
  private void keepWatching() {
    while (!Threads.stopping()) {
      try {
        metal3.probe();
        SharedIndexInformer<GenericKubernetesResource> current = informer;
        if (current == null || current.stopped().toCompletableFuture().isDone()) {
          startInformer();
        }
        setOutage(null);
      } catch (RuntimeException e) {
        stopInformer();
        if (!Threads.stopping()) {
          setOutage(outageOf(e));
        }
      }
      Threads.pause(outage == null ? PROBE_INTERVAL : PROBE_INTERVAL_IN_OUTAGE);
    }
  }

  private void startInformer() {
    SharedIndexInformer<GenericKubernetesResource> fresh = metal3.informer();
    informer = fresh;
    fresh.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(GenericKubernetesResource host) {
            refresh(fresh, refOf(host));
          }

          @Override
          public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource host) {
            refresh(fresh, refOf(host));
          }

          @Override
          public void onDelete(GenericKubernetesResource host, boolean finalStateUnknown) {
            refresh(fresh, refOf(host));
          }
        });
    fresh.run();
    // Handlers lag behind the first list, and miss hosts that were deleted between two informers.
    Stream.concat(fresh.getStore().list().stream().map(HostCache::refOf), hosts.keySet().stream())
        .toList()
        .forEach(host -> refresh(fresh, host));
  }

  private void refresh(SharedIndexInformer<GenericKubernetesResource> source, ObjectRef ref) {
    Metal3Host before;
    Metal3Host now;
    synchronized (hosts) {
      if (!source.equals(informer)) {
        return;
      }
      GenericKubernetesResource stored =
          source.getStore().getByKey(ref.namespace() + "/" + ref.name());
      now = stored == null ? null : Metal3Client.parse(stored);
      before = now == null ? hosts.remove(ref) : hosts.put(ref, now);
      index.replace(before, now);
    }
    if (!Objects.equals(before, now)) {
      Stream.of(before, now)
          .filter(Objects::nonNull)
          .forEach(host -> listeners.forEach(listener -> listener.changed(host)));
    }
  }

  private void stopInformer() {
    Optional.ofNullable(informer).ifPresent(SharedIndexInformer::close);
    informer = null;
  }

  private void setOutage(@Nullable Obstacle now) {
    if (!Objects.equals(outage, now)) {
      outage = now;
      firstTry.complete(true);
      if (now != null) {
        LOG.warnf("%s. %s", now.message(), now.advice());
      }
      listeners.forEach(Listener::outageChanged);
    }
  }

  private static ObjectRef refOf(GenericKubernetesResource host) {
    return new ObjectRef(host.getMetadata().getName(), host.getMetadata().getNamespace());
  }

  private static Obstacle outageOf(RuntimeException failure) {
    if (failure instanceof KubernetesClientException refusal
        && refusal.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
      return InventoryReason.METAL3_NOT_INSTALLED.because(
          "The management cluster has no BareMetalHost CRD");
    }
    return InventoryReason.MANAGEMENT_CLUSTER_UNAVAILABLE.because(
        "BareMetalHosts cannot be read: " + Metal3Client.explain(failure));
  }
}
