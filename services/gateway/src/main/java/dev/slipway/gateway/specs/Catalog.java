package dev.slipway.gateway.specs;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.store.Graves;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The stored specs, within one transaction. Each write also goes to the desired-state topic. */
public final class Catalog {
  private static final int KEYS_IN_ONE_QUERY = 1000;

  private final Transaction transaction;
  private final Topics topics;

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
        .distinct()
        .sorted()
        .forEach(namespace -> transaction.lock("namespace " + namespace));
  }

  public Optional<Desired> find(ResourceKey key) {
    return transaction.find(SpecRow.class, key.toString()).map(SpecRow::desired);
  }

  public Map<ResourceKey, Desired> findAll(Collection<ResourceKey> keys) {
    List<String> ids = keys.stream().map(ResourceKey::toString).distinct().toList();
    Map<ResourceKey, Desired> found = new HashMap<>();
    for (int from = 0; from < ids.size(); from += KEYS_IN_ONE_QUERY) {
      select("resourceKey in ?1", ids.subList(from, Math.min(ids.size(), from + KEYS_IN_ONE_QUERY)))
          .forEach(desired -> found.put(desired.key(), desired));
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
    return transaction.query("select resourceKey, sequence from SpecRow", Object[].class).stream()
        .collect(
            toMap(row -> ResourceKey.parse((String) row[0]).orElseThrow(), row -> (Long) row[1]));
  }

  public void create(List<Desired> resources) {
    transaction.insert(resources.stream().map(this::numberAndPublish).toList());
  }

  public void update(List<Desired> resources) {
    transaction.update(resources.stream().map(this::numberAndPublish).toList());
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
    Graves.dig(transaction, key, transaction.tombstone(topics.desiredState(), key));
  }

  /** Publishes a resource as it is stored, under its old sequence. */
  public void publish(Desired desired) {
    String key = desired.key().toString();
    transaction.publish(
        topics.desiredState(),
        key,
        transaction.event(EventTypes.DESIRED, key, sequenceOf(desired), desired));
  }

  private void deleteRow(ResourceKey key) {
    transaction.execute("delete from SpecRow where resourceKey = ?1", key.toString());
  }

  private SpecRow numberAndPublish(Desired desired) {
    Desired numbered =
        desired.with(
            desired.metadata().withResourceVersion(Long.toString(transaction.nextSequence())));
    publish(numbered);
    return new SpecRow(numbered);
  }

  private List<Desired> select(String condition, Object... parameters) {
    return transaction.query("from SpecRow where " + condition, SpecRow.class, parameters).stream()
        .map(SpecRow::desired)
        .toList();
  }
}
