package dev.slipway.gateway.specs;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.ClusterId;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The stored specs, within one transaction. Each write also goes to the desired-state topic. Reads
 * under a lock are cached and writes are buffered until the next query or the commit, so a batch of
 * requests costs few statements.
 */
public final class SpecCatalog {
  /** Each revocation tombstones this key, so that a database that has lost one is detected. */
  public static final ResourceKey LAST_REVOCATION =
      new ResourceKey("Revocation", "default", "last");

  private final Transaction transaction;
  private final Topics topics;
  private final Set<String> lockedNamespaces = new HashSet<>();
  private final Map<ResourceKey, Optional<Desired>> readCache = new HashMap<>();
  private final Map<ResourceKey, SpecRow> toInsert = new LinkedHashMap<>();
  private final Map<ResourceKey, SpecRow> toUpdate = new LinkedHashMap<>();

  private final Map<ResourceKey, Long> published = new HashMap<>();

  SpecCatalog(Transaction transaction, Topics topics) {
    this.transaction = transaction;
    this.topics = topics;
  }

  /** A resource's version is the sequence of its record. */
  public static long sequenceOf(Desired desired) {
    return Long.parseLong(desired.metadata().resourceVersion());
  }

  public Transaction transaction() {
    return transaction;
  }

  /** Locks the keys' namespaces, since rules span a namespace's resources. Lock before reading. */
  public void lock(Collection<ResourceKey> keys) {
    keys.stream()
        .map(ResourceKey::namespace)
        .filter(lockedNamespaces::add)
        .sorted()
        .forEach(namespace -> transaction.lock("namespace " + namespace));
  }

  public Optional<Desired> find(ResourceKey key) {
    return Optional.ofNullable(findAll(List.of(key)).get(key));
  }

  /** Refuses with 404 if there is no such resource. */
  public Desired require(ResourceKey key) {
    return find(key).orElseThrow(() -> Refusal.notFound(key));
  }

  public Map<ResourceKey, Desired> findAll(Collection<ResourceKey> keys) {
    Map<ResourceKey, Desired> found = new HashMap<>();
    List<ResourceKey> unknown = new ArrayList<>();
    for (ResourceKey key : keys) {
      if (readCache.containsKey(key)) {
        readCache.get(key).ifPresent(desired -> found.put(key, desired));
      } else {
        unknown.add(key);
      }
    }
    if (!unknown.isEmpty()) {
      flush();
      transaction
          .sql(
              "select body from spec where resource_key = any(" + Transaction.textsIn("?1") + ")",
              String.class,
              Json.text(unknown.stream().map(ResourceKey::toString).toList()))
          .stream()
          .map(body -> Json.read(body, Desired.class))
          .forEach(desired -> found.put(desired.key(), desired));
      unknown.forEach(key -> cacheIfLocked(key, Optional.ofNullable(found.get(key))));
    }
    return found;
  }

  public List<Desired> inCluster(ClusterId cluster, Collection<String> kinds) {
    return select(
        "namespace = ?1 and clusterName = ?2 and kind in ?3",
        cluster.namespace(),
        cluster.name(),
        kinds);
  }

  /** A cluster's MachinePools, and those of its Machines that belong to no pool. */
  public List<Desired> standaloneMachinesAndPools(ClusterId cluster) {
    return inCluster(cluster, List.of(Kinds.MACHINE_POOL.name(), Kinds.MACHINE.name())).stream()
        .filter(each -> each.metadata().ownerReferences().isEmpty())
        .toList();
  }

  public List<Desired> ownedBy(Desired owner) {
    return select("ownerUid = ?1", owner.metadata().uid());
  }

  /** Resources by name, from the first after the given one. */
  public List<Desired> page(String kind, String namespace, String after, int size) {
    return select(
        "namespace = ?1 and kind = ?2 and name > ?3 order by name limit ?4",
        namespace,
        kind,
        after,
        size);
  }

  /** Resources of the key's kind by namespace and name, from the first after that key. */
  public List<Desired> pageEverywhere(ResourceKey after, int size) {
    flush();
    return transaction
        .sql(
            """
            select body from spec where kind = ?1 and (namespace collate "C", name) > (?2, ?3)
            order by namespace collate "C", name limit ?4
            """,
            String.class,
            after.kind(),
            after.namespace(),
            after.name(),
            size)
        .stream()
        .map(body -> Json.read(body, Desired.class))
        .toList();
  }

  /** The sequence of every stored resource. */
  public Map<ResourceKey, Long> sequences() {
    flush();
    return transaction.query("select resourceKey, sequence from SpecRow", Object[].class).stream()
        .collect(
            toMap(row -> ResourceKey.parse((String) row[0]).orElseThrow(), row -> (Long) row[1]));
  }

  public void create(List<Desired> resources) {
    resources.forEach(resource -> toInsert.put(resource.key(), numberAndPublish(resource)));
  }

  public void update(List<Desired> resources) {
    resources.forEach(resource -> toUpdate.put(resource.key(), numberAndPublish(resource)));
  }

  /** Stores resources in place of the stored ones, even those with another uid. */
  public void overwrite(List<Desired> resources, Map<ResourceKey, Desired> stored) {
    List<Desired> known = new ArrayList<>();
    List<Desired> unknown = new ArrayList<>();
    for (Desired resource : resources) {
      Desired before = stored.get(resource.key());
      boolean same = before != null && before.metadata().uid().equals(resource.metadata().uid());
      if (before != null && !same) {
        // Publish no tombstone, or the owning service would forget the new resource too.
        deleteRow(resource.key());
      }
      (same ? known : unknown).add(resource);
    }
    update(known);
    create(unknown);
  }

  public void remove(ResourceKey key) {
    deleteRow(key);
    long sequence = transaction.tombstone(topics.desiredState(), key);
    DeletedKeys.record(transaction, key, sequence);
    published.put(key, sequence);
  }

  /** Call when a token or a session is revoked; see {@link #LAST_REVOCATION}. */
  public void recordRevocation() {
    lock(List.of(LAST_REVOCATION));
    remove(LAST_REVOCATION);
  }

  /** Publishes a resource as it is stored, under its old sequence. */
  public void publish(Desired desired) {
    String key = desired.key().toString();
    transaction.publish(
        topics.desiredState(),
        key,
        transaction.event(EventTypes.DESIRED, key, sequenceOf(desired), desired));
    published.put(desired.key(), sequenceOf(desired));
  }

  /** The sequence of each record that this transaction sends. */
  Map<ResourceKey, Long> published() {
    return published;
  }

  /** Writes the buffered rows. Inserts go first, since a new resource may also have an update. */
  void flush() {
    transaction.insert(List.copyOf(toInsert.values()));
    transaction.update(List.copyOf(toUpdate.values()));
    toInsert.clear();
    toUpdate.clear();
  }

  private void cacheIfLocked(ResourceKey key, Optional<Desired> stored) {
    if (lockedNamespaces.contains(key.namespace())) {
      readCache.put(key, stored);
    }
  }

  private void deleteRow(ResourceKey key) {
    flush();
    cacheIfLocked(key, Optional.empty());
    transaction.execute("delete from SpecRow where resourceKey = ?1", key.toString());
  }

  private SpecRow numberAndPublish(Desired desired) {
    Desired numbered =
        desired.with(
            desired.metadata().withResourceVersion(Long.toString(transaction.nextSequence())));
    publish(numbered);
    cacheIfLocked(numbered.key(), Optional.of(numbered));
    return new SpecRow(numbered);
  }

  private List<Desired> select(String condition, Object... parameters) {
    flush();
    return transaction.query("from SpecRow where " + condition, SpecRow.class, parameters).stream()
        .map(SpecRow::desired)
        .toList();
  }
}
