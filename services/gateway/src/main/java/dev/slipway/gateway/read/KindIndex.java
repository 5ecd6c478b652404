package dev.slipway.gateway.read;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Attention;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Grant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One kind's part of the {@link ResourceIndex}. Not thread-safe. */
final class KindIndex {
  private enum Facet {
    CLUSTER,
    OWNER,
    ZONE,
    LABEL
  }

  /** A value by which resources are looked up. */
  private record Term(Facet facet, String value) {}

  private final Map<ResourceKey, IndexedResource> items = new HashMap<>();

  /** Each resource is also under {@link Grant#EVERYWHERE}, for those who may read all. */
  private final NavigableMap<String, StateGroups> byNamespace = new TreeMap<>();

  private final Map<Term, Set<ResourceKey>> byTerm = new HashMap<>();
  private final Map<ClusterId, Long> versionSums = new HashMap<>();

  /** The largest part, so it is built only once somebody searches this kind. */
  private @Nullable NameIndex names;

  /** Null removes the key. */
  void put(ResourceKey key, @Nullable IndexedResource item) {
    IndexedResource old = item == null ? items.remove(key) : items.put(key, item);
    if (old != null) {
      unlist(old);
    }
    if (item != null) {
      list(item);
    }
    if (names != null && item == null) {
      names.remove(key);
    } else if (names != null && old == null) {
      names.add(key);
    }
  }

  Optional<IndexedResource> get(ResourceKey key) {
    return Optional.ofNullable(items.get(key));
  }

  Stream<IndexedResource> ownedBy(String uid) {
    return itemsOf(keysOf(Facet.OWNER, uid));
  }

  Stream<IndexedResource> inCluster(ClusterId cluster) {
    return itemsOf(keysOf(Facet.CLUSTER, cluster.toString()));
  }

  /** The sum of the versions of a cluster's resources. */
  long versionOf(ClusterId cluster) {
    return versionSums.getOrDefault(cluster, 0L);
  }

  List<StateGroups> groupsOf(Namespaces namespaces) {
    return namespaces.names().stream().map(byNamespace::get).filter(Objects::nonNull).toList();
  }

  Stream<String> namespaces(Namespaces among) {
    return among.equals(Namespaces.ALL)
        ? byNamespace.keySet().stream().filter(name -> !name.equals(Grant.EVERYWHERE))
        : among.names().stream().filter(byNamespace::containsKey);
  }

  Matches search(ResourceFilter filter, int skip, int size) {
    List<Collection<IndexedResource>> groups = new ArrayList<>();
    for (Attention state : Attention.values()) {
      if (filter.states().contains(state)) {
        groupsOf(filter.namespaces()).forEach(each -> groups.add(each.in(state).values()));
      }
    }
    int inGroups = groups.stream().mapToInt(Collection::size).sum();
    Stream<IndexedResource> inOrder = groups.stream().flatMap(Collection::stream);
    if (filter.asksOnlyForStates()) {
      return new Matches(inOrder.skip(skip).limit(size).toList(), inGroups);
    }
    List<IndexedResource> all =
        candidates(filter)
            .filter(keys -> keys.size() < inGroups)
            .map(this::itemsOf)
            .orElse(inOrder)
            .filter(filter::matches)
            .sorted(IndexedResource.URGENT_FIRST)
            .toList();
    return new Matches(all.stream().skip(skip).limit(size).toList(), all.size());
  }

  /** Those that need attention, by namespace and name, from the first after the given key. */
  List<IndexedResource> notReady(ReadScope scope, ResourceKey after, long size) {
    List<IndexedResource> found = new ArrayList<>();
    for (StateGroups groups : groupsOf(scope.namespaces())) {
      Arrays.stream(Attention.values())
          .filter(state -> state != Attention.NONE)
          .forEach(state -> collect(groups.in(state).tailMap(after, false), scope, size, found));
    }
    found.sort(Comparator.comparing(IndexedResource::key, IndexedResource.BY_NAME));
    return found.stream().limit(size).toList();
  }

  /** A stream would first count the view, which takes as long as reading it. */
  private static void collect(
      Map<ResourceKey, IndexedResource> view,
      ReadScope scope,
      long size,
      List<IndexedResource> found) {
    long end = found.size() + size;
    for (var rest = view.values().iterator(); rest.hasNext() && found.size() < end; ) {
      IndexedResource item = rest.next();
      if (scope.selects(item.desired())) {
        found.add(item);
      }
    }
  }

  /** The smallest set that is known to hold every match. */
  private Optional<Set<ResourceKey>> candidates(ResourceFilter filter) {
    List<Set<ResourceKey>> sets = new ArrayList<>();
    if (!filter.namePart().isEmpty()) {
      sets.add(names().containing(filter.namePart()));
    }
    if (!filter.cluster().isEmpty()) {
      sets.add(keysOf(Facet.CLUSTER, filter.cluster()));
    }
    if (!filter.zone().isEmpty()) {
      sets.add(keysOf(Facet.ZONE, filter.zone()));
    }
    for (LabelSelector.Term term : filter.labels().terms()) {
      if (!term.negated() && term.values().size() == 1) {
        sets.add(keysOf(Facet.LABEL, term.key() + "=" + term.values().iterator().next()));
      }
    }
    return sets.stream().min(Comparator.comparingInt(Set::size));
  }

  private NameIndex names() {
    if (names == null) {
      NameIndex built = new NameIndex();
      items.keySet().forEach(built::add);
      names = built;
    }
    return names;
  }

  private Set<ResourceKey> keysOf(Facet facet, String value) {
    return byTerm.getOrDefault(new Term(facet, value), Set.of());
  }

  private Stream<IndexedResource> itemsOf(Set<ResourceKey> keys) {
    return keys.stream().map(key -> requireNonNull(items.get(key)));
  }

  private void addVersion(@Nullable ClusterId cluster, long version) {
    if (cluster != null && versionSums.merge(cluster, version, Long::sum) == 0) {
      versionSums.remove(cluster);
    }
  }

  private void list(IndexedResource item) {
    addVersion(item.cluster(), item.version());
    for (String namespace : List.of(item.key().namespace(), Grant.EVERYWHERE)) {
      byNamespace.computeIfAbsent(namespace, unused -> new StateGroups()).add(item);
    }
    for (Term term : termsOf(item)) {
      byTerm.computeIfAbsent(term, unused -> new HashSet<>()).add(item.key());
    }
  }

  private void unlist(IndexedResource item) {
    addVersion(item.cluster(), -item.version());
    for (String namespace : List.of(item.key().namespace(), Grant.EVERYWHERE)) {
      byNamespace.computeIfPresent(
          namespace,
          (unused, groups) -> {
            groups.remove(item);
            return groups.size() == 0 ? null : groups;
          });
    }
    for (Term term : termsOf(item)) {
      byTerm.computeIfPresent(
          term,
          (unused, keys) -> {
            keys.remove(item.key());
            return keys.isEmpty() ? null : keys;
          });
    }
  }

  private static List<Term> termsOf(IndexedResource item) {
    List<Term> terms = new ArrayList<>();
    ClusterId cluster = item.cluster();
    if (cluster != null) {
      terms.add(new Term(Facet.CLUSTER, cluster.name()));
      terms.add(new Term(Facet.CLUSTER, cluster.toString()));
    }
    if (item.isHost()) {
      terms.add(new Term(Facet.ZONE, item.zone()));
    }
    var metadata = item.resource().metadata();
    metadata.ownerReferences().forEach(owner -> terms.add(new Term(Facet.OWNER, owner.uid())));
    metadata.labels().forEach((key, value) -> terms.add(new Term(Facet.LABEL, key + "=" + value)));
    return terms;
  }
}
