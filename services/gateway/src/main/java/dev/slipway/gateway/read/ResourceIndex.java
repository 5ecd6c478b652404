package dev.slipway.gateway.read;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.model.Attention;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.refs.ClusterRef;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;

/**
 * The cache's resources, sorted and counted as they change. A search or a count therefore costs as
 * much as it finds, however large the fleet is.
 */
@Singleton
public class ResourceIndex {
  private final ResourceCache cache;
  private final Map<String, KindIndex> kinds = new HashMap<>();

  ResourceIndex(ResourceCache cache) {
    this.cache = cache;
    cache.subscribe(change -> update(change.key()));
    cache.desired().keys().forEach(this::update);
  }

  public synchronized Optional<IndexedResource> find(ResourceKey key) {
    return of(key.kind()).get(key);
  }

  public synchronized Matches search(Kind<?, ?> kind, ResourceFilter filter, int skip, int size) {
    return of(kind.name()).search(filter, skip, size);
  }

  /**
   * Changes whenever one of these resources does, and is the same on every instance. Read it before
   * the resources, so that a change in between is seen at the next poll.
   */
  public synchronized String version(Collection<Kind<?, ?>> among, Namespaces namespaces) {
    long size = 0;
    long versions = 0;
    for (Kind<?, ?> kind : among) {
      for (StateGroups groups : of(kind.name()).groupsOf(namespaces)) {
        size += groups.size();
        versions += groups.versions();
      }
    }
    return size + "/" + versions;
  }

  /** The first namespaces, by name, that hold a resource of the kind. */
  public synchronized List<String> namespacesWith(Kind<?, ?> kind, Namespaces among, int size) {
    return of(kind.name()).namespaces(among).limit(size).toList();
  }

  /** The Hosts' zones, by name. */
  public synchronized List<ZoneCount> zones(Namespaces namespaces) {
    Map<String, ZoneCount> zones = new TreeMap<>();
    for (StateGroups groups : of(Kinds.HOST.name()).groupsOf(namespaces)) {
      groups.zones().forEach(count -> zones.merge(count.zone(), count, ZoneCount::plus));
    }
    return List.copyOf(zones.values());
  }

  /** A resource, what it owns at any depth and, if it is a cluster, what belongs to that. */
  public synchronized List<IndexedResource> family(ResourceKey root, Namespaces namespaces) {
    Map<ResourceKey, IndexedResource> found = new LinkedHashMap<>();
    Queue<IndexedResource> queue = new ArrayDeque<>(find(root).stream().toList());
    if (isCluster(root)) {
      ClusterId cluster = new ClusterId(root.namespace(), root.name());
      kinds.values().forEach(kind -> kind.inCluster(cluster).forEach(queue::add));
    }
    while (!queue.isEmpty()) {
      IndexedResource item = queue.remove();
      if (namespaces.contains(item.key().namespace()) && found.put(item.key(), item) == null) {
        String uid = item.resource().metadata().uid();
        kinds.values().forEach(kind -> kind.ownedBy(uid).forEach(queue::add));
      }
    }
    return List.copyOf(found.values());
  }

  /** Changes whenever a member of the {@link #family} does. A cluster's members are not read. */
  public synchronized long familyVersion(ResourceKey root) {
    if (isCluster(root)) {
      ClusterId cluster = new ClusterId(root.namespace(), root.name());
      return kinds.values().stream().mapToLong(kind -> kind.versionOf(cluster)).sum();
    }
    return family(root, Namespaces.ALL).stream().mapToLong(IndexedResource::version).sum();
  }

  private static boolean isCluster(ResourceKey key) {
    return key.kind().equals(Kinds.CLUSTER.name())
        || key.kind().equals(Kinds.EXTERNAL_CLUSTER.name());
  }

  synchronized List<IndexedResource> notReady(ReadScope scope, ResourceKey after, long size) {
    return of(scope.kind()).notReady(scope, after, size);
  }

  private synchronized void update(ResourceKey key) {
    of(key.kind())
        .put(key, cache.desired().get(key).map(parsed -> indexed(key, parsed)).orElse(null));
  }

  private IndexedResource indexed(ResourceKey key, ParsedDesired parsed) {
    long version = sequence(cache.desired(), key) + sequence(cache.statuses(), key);
    Resource resource = cache.withStatus(parsed.desired());
    return new IndexedResource(
        key,
        parsed.desired(),
        resource,
        Attention.of(resource),
        parsed.cluster().map(ResourceIndex::resolved).orElse(null),
        version);
  }

  /** A tenant's cluster is in another namespace. */
  private static ClusterId resolved(ClusterId written) {
    ClusterRef ref = ClusterRef.parse(written.name());
    return new ClusterId(ref.namespaceOr(written.namespace()), ref.name());
  }

  private KindIndex of(String kind) {
    return kinds.computeIfAbsent(kind, unused -> new KindIndex());
  }

  private static long sequence(TopicTable<?> table, ResourceKey key) {
    return table.entry(key).map(TopicTable.Entry::sequence).orElse(0L);
  }
}
