package dev.slipway.gateway.maintenance;

import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the database should hold after a restore. An old spec would undo changes made since the
 * backup, such as a pool's growth. So a newer record on the topic wins, and a resource that the
 * topic cannot confirm is suspended until a person has looked.
 *
 * @param resources every resource, as it is to be stored
 * @param removed those of the backup that have been deleted since
 * @param suspended why, for each that this plan suspends
 */
record RestorePlan(
    Map<ResourceKey, Desired> resources,
    List<ResourceKey> removed,
    Map<ResourceKey, String> suspended) {

  static final String UNKNOWN = "the topics do not tell whether it has changed since the backup";
  static final String ROLLED_OUT = "a Rollout of it has moved on since the backup";
  static final String GATED = "it may have forgotten that a template was rejected";

  static final String FLEET = "it may have forgotten that a release has failed";

  /** The other kinds change nothing outside Slipway by themselves. */
  private static final Set<String> ACTING =
      Set.of(
          Kinds.CLUSTER.name(),
          Kinds.MACHINE.name(),
          Kinds.HOST_CLAIM.name(),
          Kinds.MACHINE_POOL.name(),
          Kinds.ADDON_SET.name(),
          Kinds.APPLICATION.name());

  static RestorePlan decide(
      Map<ResourceKey, Desired> backup, Map<ResourceKey, TopicTable.Entry<Desired>> topic) {
    RestorePlan plan = new RestorePlan(new HashMap<>(backup), new ArrayList<>(), new HashMap<>());
    Set<ResourceKey> rolledOut = new HashSet<>();
    topic.forEach(
        (key, entry) -> {
          Desired old = backup.get(key);
          if (old != null && entry.sequence() <= SpecCatalog.sequenceOf(old)) {
            return;
          }
          if (entry.value() != null) {
            plan.resources.put(key, entry.value());
          } else if (plan.resources.remove(key) != null) {
            plan.removed.add(key);
          }
          if (key.kind().equals(Kinds.ROLLOUT.name())) {
            Stream.concat(Stream.ofNullable(old), Stream.ofNullable(entry.value()))
                .flatMap(rollout -> rollout.metadata().ownerReferences().stream())
                .forEach(owner -> rolledOut.add(owner.keyIn(key.namespace())));
          }
        });
    backup.forEach(
        (key, old) -> {
          TopicTable.Entry<Desired> entry = topic.get(key);
          if (entry == null && hasOwnerOn(topic, old, backup)) {
            // This child was deleted and its tombstone has expired. Restoring it would add a
            // surplus one.
            plan.resources.remove(key);
            plan.removed.add(key);
          } else if (ACTING.contains(key.kind())
              && (entry == null || entry.sequence() < SpecCatalog.sequenceOf(old))) {
            // Drop its pending actions, which have most likely been carried out.
            plan.resources.put(key, old.withActions(old.suspended(), List.of()));
            plan.suspend(key, UNKNOWN);
          }
        });
    // The owner of a Rollout that moved on has forgotten which revisions are stable or rejected.
    rolledOut.forEach(key -> plan.suspend(key, ROLLED_OUT));
    backup.values().stream()
        .filter(old -> old.kind().equals(Kinds.MACHINE_POOL.name()) && old.spec().has("promotion"))
        .forEach(pool -> plan.suspend(pool.key(), GATED));
    backup.keySet().stream()
        .filter(key -> key.kind().equals(Kinds.FLEET.name()))
        .forEach(key -> plan.suspend(key, FLEET));
    return plan;
  }

  private static boolean hasOwnerOn(
      Map<ResourceKey, TopicTable.Entry<Desired>> topic,
      Desired child,
      Map<ResourceKey, Desired> backup) {
    return child.metadata().ownerReferences().stream()
        .map(owner -> backup.get(owner.keyIn(child.metadata().namespace())))
        .filter(Objects::nonNull)
        .anyMatch(
            owner -> {
              TopicTable.Entry<Desired> entry = topic.get(owner.key());
              return entry == null
                  ? hasOwnerOn(topic, owner, backup)
                  : entry.sequence() >= SpecCatalog.sequenceOf(owner);
            });
  }

  private void suspend(ResourceKey key, String why) {
    Desired resource = resources.get(key);
    if (resource != null && !resource.suspended()) {
      resources.put(key, resource.withActions(true, resource.actions()));
      suspended.put(key, why);
    }
  }
}
