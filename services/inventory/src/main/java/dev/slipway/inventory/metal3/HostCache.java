package dev.slipway.inventory.metal3;

import dev.slipway.common.controller.Report;
import dev.slipway.model.ErrorMessages;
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
 * Every BareMetalHost, from one informer. It may lag, so it proposes and the API server decides.
 */
@Singleton
public class HostCache implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(HostCache.class);
  private static final Duration CHECK_WHEN_WELL = Duration.ofSeconds(5);
  private static final Duration CHECK_IN_TROUBLE = Duration.ofSeconds(1);
  private static final Duration FIRST_LIST_LIMIT = Duration.ofMinutes(1);

  /** Is told of changes, on the cache's threads. It must not block. */
  public interface Listener {
    /** Called with the host as it was and with the host as it is, where there is one. */
    void changed(BareMetalHost host);

    /** The cache has fallen into trouble, or come out of it. */
    default void troubleChanged() {}
  }

  /** Why the cache cannot be relied on. */
  public record Trouble(String reason, String message, String advice) {
    public Report report(String phase) {
      return Report.waiting(phase, reason, message, advice);
    }
  }

  private final Metal3 metal3;
  private final Map<ObjectRef, BareMetalHost> hosts = new ConcurrentHashMap<>();
  private final HostIndex index = new HostIndex();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> firstTry = new CompletableFuture<>();
  private volatile @Nullable Trouble trouble =
      new Trouble(
          "ReadingHosts",
          "Reading the BareMetalHosts of the management cluster",
          "If this lasts, check that the management cluster answers.");
  private volatile @Nullable SharedIndexInformer<GenericKubernetesResource> informer;
  private @Nullable Thread keeper;

  public HostCache(Metal3 metal3) {
    this.metal3 = metal3;
  }

  /** The first listener starts the informer. */
  public synchronized void subscribe(Listener listener) {
    listeners.add(listener);
    if (keeper == null) {
      keeper = Threads.start("inventory-hosts", this::keepWatching);
    }
  }

  /** Waits for the first list, so that a restart does not take Ready from every host. */
  public Optional<Trouble> trouble() {
    firstTry.completeOnTimeout(false, FIRST_LIST_LIMIT.toSeconds(), TimeUnit.SECONDS).join();
    return Optional.ofNullable(trouble);
  }

  public Optional<BareMetalHost> get(ObjectRef host) {
    return Optional.ofNullable(hosts.get(host));
  }

  public Stream<BareMetalHost> all() {
    return hosts.values().stream();
  }

  /** The hosts whose consumerRef has this claim's name. */
  public List<BareMetalHost> naming(ResourceKey claim) {
    return index.naming(claim);
  }

  /**
   * The smallest host without a consumer that passes the test, which must not block. The selector
   * only narrows the search: the test decides.
   */
  public Optional<BareMetalHost> smallestUntaken(
      String namespace, HostSelector selector, Predicate<BareMetalHost> test) {
    return index.smallestUntaken(namespace, selector, test);
  }

  @PreDestroy
  @Override
  public synchronized void close() {
    Threads.stop(keeper);
    stopInformer();
  }

  // An informer reconnects in silence, so only a call of our own shows that the server is away.
  private void keepWatching() {
    while (!Threads.stopping()) {
      try {
        metal3.probe();
        SharedIndexInformer<GenericKubernetesResource> current = informer;
        if (current == null || current.stopped().toCompletableFuture().isDone()) {
          startInformer();
        }
        note(null);
      } catch (RuntimeException e) {
        stopInformer();
        if (!Threads.stopping()) {
          note(troubleOf(e));
        }
      }
      Threads.pause(trouble == null ? CHECK_WHEN_WELL : CHECK_IN_TROUBLE);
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
    // Handlers trail the first list, and are never told of what went while there was no informer.
    Stream.concat(fresh.getStore().list().stream().map(HostCache::refOf), hosts.keySet().stream())
        .toList()
        .forEach(host -> refresh(fresh, host));
  }

  private void refresh(SharedIndexInformer<GenericKubernetesResource> source, ObjectRef ref) {
    BareMetalHost before;
    BareMetalHost now;
    synchronized (hosts) {
      if (!source.equals(informer)) {
        return;
      }
      GenericKubernetesResource stored =
          source.getStore().getByKey(ref.namespace() + "/" + ref.name());
      now = stored == null ? null : Metal3.parse(stored);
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

  private void note(@Nullable Trouble now) {
    if (!Objects.equals(trouble, now)) {
      trouble = now;
      firstTry.complete(true);
      if (now != null) {
        LOG.warnf("%s. %s", now.message(), now.advice());
      }
      listeners.forEach(Listener::troubleChanged);
    }
  }

  private static ObjectRef refOf(GenericKubernetesResource host) {
    return new ObjectRef(host.getMetadata().getName(), host.getMetadata().getNamespace());
  }

  private static Trouble troubleOf(RuntimeException failure) {
    if (failure instanceof KubernetesClientException refusal
        && refusal.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
      return new Trouble(
          "Metal3NotInstalled",
          "The management cluster has no BareMetalHost CRD",
          "Install Metal3 there, or point Slipway at the cluster that has it.");
    }
    String cause =
        failure instanceof KubernetesClientException refusal
            ? Metal3.explain(refusal)
            : ErrorMessages.describe(failure);
    return new Trouble(
        "ManagementClusterUnavailable",
        "BareMetalHosts cannot be read: " + cause,
        "Check that the management cluster answers, and that Slipway may list and watch BareMetalHosts.");
  }
}
