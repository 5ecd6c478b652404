package dev.slipway.talos.node;

import dev.slipway.common.kube.Access;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.ResourceKey;
import io.fabric8.kubernetes.api.model.Node;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One watch on the Nodes of each cluster, for as long as one of its Machines looks at it. */
@Singleton
public class NodeWatches {
  private static final Duration FIRST_LIST_LIMIT = Duration.ofSeconds(10);

  private record Interest(ClusterId cluster, List<String> addresses, Runnable wake) {}

  private record Watch(
      KubernetesClient client,
      SharedIndexInformer<Node> informer,
      CompletableFuture<Boolean> firstTry) {}

  private final Map<ResourceKey, Interest> interests = new ConcurrentHashMap<>();
  private final Map<ClusterId, Set<ResourceKey>> machinesOf = new ConcurrentHashMap<>();
  private final Map<ClusterId, Watch> watches = new HashMap<>();

  /**
   * The Nodes at these addresses, or empty until Nodes have been listed. The Machine is woken when
   * that changes. It waits for a new watch's list, so that a restart does not take Ready from every
   * Machine.
   */
  public Optional<List<NodeView>> at(
      Access.Granted access, ResourceKey machine, List<String> addresses, Runnable wake) {
    interests.put(machine, new Interest(access.cluster(), addresses, wake));
    Watch watch = watchFor(access, machine);
    watch.firstTry().join();
    SharedIndexInformer<Node> informer = watch.informer();
    return informer.hasSynced()
        ? Optional.of(
            informer.getStore().list().stream()
                .map(NodeView::of)
                .filter(node -> node.isAt(addresses))
                .toList())
        : Optional.empty();
  }

  public synchronized void forget(ResourceKey machine) {
    Interest gone = interests.remove(machine);
    Set<ResourceKey> rest = gone == null ? null : machinesOf.get(gone.cluster());
    if (gone != null && rest != null && rest.remove(machine) && rest.isEmpty()) {
      machinesOf.remove(gone.cluster());
      Optional.ofNullable(watches.remove(gone.cluster()))
          .ifPresent(watch -> watch.informer().close());
    }
  }

  @PreDestroy
  synchronized void close() {
    watches.values().forEach(watch -> watch.informer().close());
  }

  private synchronized Watch watchFor(Access.Granted access, ResourceKey machine) {
    ClusterId cluster = access.cluster();
    machinesOf.computeIfAbsent(cluster, unused -> ConcurrentHashMap.newKeySet()).add(machine);
    Watch present = watches.get(cluster);
    if (present != null) {
      if (present.client().equals(access.client())
          && !present.informer().stopped().toCompletableFuture().isDone()) {
        return present;
      }
      present.informer().close();
    }
    SharedIndexInformer<Node> informer =
        access.client().nodes().runnableInformer(0).exceptionHandler((started, failure) -> true);
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(Node node) {
            wake(cluster, NodeView.of(node)::isAt);
          }

          @Override
          public void onUpdate(Node before, Node node) {
            NodeView was = NodeView.of(before);
            NodeView now = NodeView.of(node);
            if (!was.equals(now)) {
              wake(cluster, addresses -> was.isAt(addresses) || now.isAt(addresses));
            }
          }

          @Override
          public void onDelete(Node node, boolean finalStateUnknown) {
            wake(cluster, NodeView.of(node)::isAt);
          }
        });
    CompletableFuture<Boolean> firstTry =
        informer
            .start()
            .thenRun(() -> wake(cluster, addresses -> true))
            .handle((listed, failure) -> failure == null)
            .toCompletableFuture()
            .completeOnTimeout(false, FIRST_LIST_LIMIT.toSeconds(), TimeUnit.SECONDS);
    Watch watch = new Watch(access.client(), informer, firstTry);
    watches.put(cluster, watch);
    return watch;
  }

  private void wake(ClusterId cluster, Predicate<List<String>> concerned) {
    machinesOf.getOrDefault(cluster, Set.of()).stream()
        .flatMap(machine -> Stream.ofNullable(interests.get(machine)))
        .filter(interest -> concerned.test(interest.addresses()))
        .forEach(interest -> interest.wake().run());
  }
}
