package dev.slipway.talos.node;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.ResourceKey;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One watch on the Nodes and PersistentVolumes of each cluster, for as long as one of its Machines
 * looks at it.
 */
@Singleton
public class NodeWatches {
  private static final Duration FIRST_LIST_LIMIT = Duration.ofSeconds(10);
  private static final Duration HEARTBEAT = Duration.ofSeconds(20);

  private record Interest(ClusterId cluster, NodeIdentity node, Runnable wake) {}

  private record Watch(
      KubernetesClient client,
      SharedIndexInformer<Node> informer,
      SharedIndexInformer<PersistentVolume> volumes,
      CompletableFuture<Boolean> firstTry,
      ApiHeartbeat heartbeat) {
    void close() {
      heartbeat.close();
      informer.close();
      volumes.close();
    }
  }

  /** Passes on each event with the object as it was, which is null unless it is an update. */
  private record Changes<T>(BiConsumer<@Nullable T, T> listener)
      implements ResourceEventHandler<T> {
    @Override
    public void onAdd(T object) {
      listener.accept(null, object);
    }

    @Override
    public void onUpdate(T before, T object) {
      listener.accept(before, object);
    }

    @Override
    public void onDelete(T object, boolean finalStateUnknown) {
      listener.accept(null, object);
    }
  }

  private final Map<ResourceKey, Interest> interests = new ConcurrentHashMap<>();
  private final Map<ClusterId, Set<ResourceKey>> machinesOf = new ConcurrentHashMap<>();
  private final Map<ClusterId, Watch> watches = new HashMap<>();

  /**
   * The Nodes that may be the Machine's, or empty until Nodes have been listed. The Machine is
   * woken when that changes. It waits for a new watch's list, so that a restart does not take Ready
   * from every Machine.
   */
  public Optional<List<NodeView>> at(
      ClusterAccess.Granted access, ResourceKey machine, NodeIdentity identity, Runnable wake) {
    interests.put(machine, new Interest(access.cluster(), identity, wake));
    Watch watch = watchFor(access, machine);
    watch.firstTry().join();
    SharedIndexInformer<Node> informer = watch.informer();
    if (!informer.hasSynced()) {
      return Optional.empty();
    }
    // No other Node could be a better match than one with its name and boot.
    Node named = informer.getStore().getByKey(identity.hostname());
    if (named != null && identity.registered()) {
      NodeView view = NodeView.of(named);
      if (identity.bootId() == null || identity.bootId().equals(view.system().bootId())) {
        return Optional.of(List.of(view));
      }
    }
    return Optional.of(
        informer.getStore().list().stream().map(NodeView::of).filter(identity::matches).toList());
  }

  /**
   * Whether the cluster's API has stopped answering, so that its Nodes may no longer be as they
   * were last seen.
   */
  public boolean apiIsSilent(ClusterId cluster) {
    return watchOf(cluster).filter(watch -> watch.heartbeat().silent()).isPresent();
  }

  /** How many volumes have their data on this Node alone; empty until they have been listed. */
  public Optional<Integer> localVolumes(ClusterId cluster, String name) {
    return watchOf(cluster)
        .filter(watch -> watch.volumes().hasSynced())
        .map(
            watch ->
                LocalVolumes.on(
                        name, watch.informer().getStore().list(), watch.volumes().getStore().list())
                    .size());
  }

  private synchronized Optional<Watch> watchOf(ClusterId cluster) {
    return Optional.ofNullable(watches.get(cluster));
  }

  public synchronized void forget(ResourceKey machine) {
    Interest gone = interests.remove(machine);
    Set<ResourceKey> rest = gone == null ? null : machinesOf.get(gone.cluster());
    if (gone != null && rest != null && rest.remove(machine) && rest.isEmpty()) {
      machinesOf.remove(gone.cluster());
      Optional.ofNullable(watches.remove(gone.cluster())).ifPresent(Watch::close);
    }
  }

  @PreDestroy
  synchronized void close() {
    watches.values().forEach(Watch::close);
  }

  private synchronized Watch watchFor(ClusterAccess.Granted access, ResourceKey machine) {
    ClusterId cluster = access.cluster();
    machinesOf.computeIfAbsent(cluster, unused -> ConcurrentHashMap.newKeySet()).add(machine);
    Watch present = watches.get(cluster);
    if (present != null) {
      if (present.client().equals(access.client())
          && !present.informer().stopped().toCompletableFuture().isDone()) {
        return present;
      }
      present.close();
    }
    SharedIndexInformer<Node> informer =
        access.client().nodes().runnableInformer(0).exceptionHandler((started, failure) -> true);
    informer.addEventHandler(
        new Changes<>(
            (before, node) -> {
              NodeView now = NodeView.of(node);
              NodeView was = before == null ? now : NodeView.of(before);
              if (before == null || !was.equals(now)) {
                wake(cluster, identity -> identity.matches(was) || identity.matches(now));
              }
            }));
    CompletableFuture<Boolean> firstTry =
        informer
            .start()
            .thenRun(() -> wake(cluster, identity -> true))
            .handle((listed, failure) -> failure == null)
            .toCompletableFuture()
            .completeOnTimeout(false, FIRST_LIST_LIMIT.toSeconds(), TimeUnit.SECONDS);
    Watch watch =
        new Watch(
            access.client(),
            informer,
            watchVolumes(access, informer),
            firstTry,
            new ApiHeartbeat(access.client(), HEARTBEAT, () -> wake(cluster, identity -> true)));
    watches.put(cluster, watch);
    return watch;
  }

  private SharedIndexInformer<PersistentVolume> watchVolumes(
      ClusterAccess.Granted access, SharedIndexInformer<Node> nodes) {
    BiConsumer<@Nullable PersistentVolume, PersistentVolume> changed =
        (before, volume) ->
            nodes.getStore().list().stream()
                .filter(node -> LocalVolumes.reaches(volume, node))
                .forEach(node -> wakeFor(access.cluster(), node));
    SharedIndexInformer<PersistentVolume> volumes =
        access
            .client()
            .persistentVolumes()
            .runnableInformer(0)
            .exceptionHandler((started, failure) -> true);
    volumes.addEventHandler(new Changes<>(changed));
    var unused = volumes.start();
    return volumes;
  }

  private void wakeFor(ClusterId cluster, Node node) {
    NodeView view = NodeView.of(node);
    wake(cluster, identity -> identity.matches(view));
  }

  private void wake(ClusterId cluster, Predicate<NodeIdentity> concerned) {
    machinesOf.getOrDefault(cluster, Set.of()).stream()
        .flatMap(machine -> Stream.ofNullable(interests.get(machine)))
        .filter(interest -> concerned.test(interest.node()))
        .forEach(interest -> interest.wake().run());
  }
}
