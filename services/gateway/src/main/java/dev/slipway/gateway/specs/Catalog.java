package dev.slipway.gateway.specs;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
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
 * The stored specs, within one transaction. Each write also goes to the desired-state topic. What
 * is read under a lock is remembered, and writes wait for the next query or the commit, so that
 * many requests in one transaction cost few statements.
 */
public final class Catalog {
  /** Has only a tombstone, whose sequence tells that a database has lost a revocation. */
  public static final ResourceKey LAST_REVOCATION =
      new ResourceKey("Revocation", "default", "last");

  private final Transaction transaction;
  private final Topics topics;
  private final Set<String> lockedNamespaces = new HashSet<>();
  private final Map<ResourceKey, Optional<Desired>> remembered = new HashMap<>();
  private final Map<ResourceKey, SpecRow> toInsert = new LinkedHashMap<>();
  private final Map<ResourceKey, SpecRow> toUpdate = new LinkedHashMap<>();

  private final Map<ResourceKey, Long> published = new HashMap<>();

  Catalog(Transaction transaction, Topics topics) {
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

  /** Rules span the resources of a namespace, so its writers take turns. Lock before reading. */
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

  public Map<ResourceKey, Desired> findAll(Collection<ResourceKey> keys) {
    Map<ResourceKey, Desired> found = new HashMap<>();
    List<ResourceKey> unknown = new ArrayList<>();
    for (ResourceKey key : keys) {
      if (remembered.containsKey(key)) {
        remembered.get(key).ifPresent(desired -> found.put(key, desired));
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
      unknown.forEach(key -> remember(key, Optional.ofNullable(found.get(key))));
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

  /** Stores resources over those that are there, also over an earlier one of a name. */
  public void overwrite(List<Desired> resources, Map<ResourceKey, Desired> stored) {
    List<Desired> known = new ArrayList<>();
    List<Desired> unknown = new ArrayList<>();
    for (Desired resource : resources) {
      Desired before = stored.get(resource.key());
      boolean same = before != null && before.metadata().uid().equals(resource.metadata().uid());
      if (before != null && !same) {
        // With no tombstone, which would have the owner forget the later one.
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
    DeletedKeys.dig(transaction, key, sequence);
    published.put(key, sequence);
  }

  /** For whatever takes access away, which no other record tells of. */
  public void noteRevocation() {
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

  /** Writes the rows that wait. A resource that was created and then updated is in both. */
  void flush() {
    transaction.insert(List.copyOf(toInsert.values()));
    transaction.update(List.copyOf(toUpdate.values()));
    toInsert.clear();
    toUpdate.clear();
  }

  private void remember(ResourceKey key, Optional<Desired> stored) {
    if (lockedNamespaces.contains(key.namespace())) {
      remembered.put(key, stored);
    }
  }

  private void deleteRow(ResourceKey key) {
    flush();
    remember(key, Optional.empty());
    transaction.execute("delete from SpecRow where resourceKey = ?1", key.toString());
  }

  private SpecRow numberAndPublish(Desired desired) {
    Desired numbered =
        desired.with(
            desired.metadata().withResourceVersion(Long.toString(transaction.nextSequence())));
    publish(numbered);
    remember(numbered.key(), Optional.of(numbered));
    return new SpecRow(numbered);
  }

  private List<Desired> select(String condition, Object... parameters) {
    flush();
    return transaction.query("from SpecRow where " + condition, SpecRow.class, parameters).stream()
        .map(SpecRow::desired)
        .toList();
  }
}
