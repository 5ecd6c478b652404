package dev.slipway.gateway.diff;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.shard.Shards;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.admission.ApplyPlan;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Durations;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.FieldChange;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks each resource's owner what it would do about a proposed state. */
@Singleton
public class Differ {
  private static final int LARGEST_QUESTION = 3 * 1024 * 1024;

  private final SpecStore specs;
  private final PreviewChannel conversation;

  Differ(SpecStore specs, PreviewChannel conversation) {
    this.specs = specs;
    this.conversation = conversation;
  }

  /** An owner that has not answered in time shows as a fault, never as no change. */
  public Diff of(List<ApplyPlan.Step> proposed, Duration patience, boolean live) {
    Map<ResourceKey, ApplyPlan.Step> steps = new LinkedHashMap<>();
    proposed.forEach(step -> steps.put(step.desired().key(), step));
    Map<ResourceKey, Desired> stored =
        specs.transact(
            catalog -> {
              // A Cluster's spec is carried out by its Machines, and on members by their pools.
              proposed.stream()
                  .map(step -> step.desired().key())
                  .filter(key -> key.kind().equals(Kinds.CLUSTER.name()))
                  .flatMap(
                      key ->
                          catalog
                              .inCluster(
                                  new ClusterId(key.namespace(), key.name()),
                                  List.of(Kinds.MACHINE.name(), Kinds.MACHINE_POOL.name()))
                              .stream())
                  .filter(each -> each.metadata().ownerReferences().isEmpty())
                  .sorted(Comparator.comparing(machine -> machine.metadata().name()))
                  .forEach(
                      machine ->
                          steps.putIfAbsent(
                              machine.key(), new ApplyPlan.Step(machine, Effect.UNCHANGED)));
              List.copyOf(steps.values())
                  .forEach(
                      step ->
                          membersOnSecrets(catalog, step.desired())
                              .forEach(
                                  member ->
                                      steps.putIfAbsent(
                                          member.key(),
                                          new ApplyPlan.Step(member, Effect.UNCHANGED))));
              return catalog.findAll(steps.keySet());
            });
    Map<String, Preview> answers =
        ask(steps.values().stream().map(ApplyPlan.Step::desired).toList(), patience, live);
    return new Diff(
        steps.values().stream()
            .map(step -> item(step, stored.get(step.desired().key()), answers, patience))
            .toList());
  }

  /**
   * A pool does not read the Secret that holds its members' config, so only they can tell of an
   * edit.
   */
  private static Stream<Desired> membersOnSecrets(Catalog catalog, Desired pool) {
    if (!pool.kind().equals(Kinds.MACHINE_POOL.name()) || pool.metadata().deleting()) {
      return Stream.empty();
    }
    ClusterId cluster =
        new ClusterId(
            pool.metadata().namespace(), Kinds.MACHINE_POOL.readSpec(pool.spec()).clusterRef());
    return catalog.inCluster(cluster, List.of(Kinds.MACHINE.name())).stream()
        .filter(
            machine ->
                machine.metadata().ownerReferences().stream()
                    .anyMatch(owner -> owner.uid().equals(pool.metadata().uid())))
        .filter(machine -> machine.spec().at("/talosConfig/dataFrom").isObject())
        .sorted(Comparator.comparing(machine -> machine.metadata().name()));
  }

  private Map<String, Preview> ask(List<Desired> resources, Duration patience, boolean live) {
    Instant deadline = Instant.now().plus(patience);
    List<Question> questions =
        resources.stream()
            .collect(
                groupingBy(
                    resource ->
                        Shards.groupOf(resource.key(), ParsedDesired.of(resource).cluster())))
            .values()
            .stream()
            .map(group -> new Question(withTemplates(group, resources), deadline, live))
            .toList();
    if (questions.stream().anyMatch(question -> Json.bytes(question).length > LARGEST_QUESTION)) {
      throw Refusal.badRequest(
          "one cluster's resources are larger than the limit of "
              + InputLimits.size(LARGEST_QUESTION)
              + " for a diff");
    }
    Map<String, Preview> answers = new ConcurrentHashMap<>();
    CountDownLatch outstanding = new CountDownLatch(resources.size());
    Consumer<Preview> collect =
        answer -> {
          if (answers.putIfAbsent(answer.subject(), answer) == null) {
            outstanding.countDown();
          }
        };
    List<Runnable> open =
        questions.stream()
            .map(question -> conversation.ask(Store.sourceOf("gateway"), question, collect))
            .toList();
    try {
      boolean unused = outstanding.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      open.forEach(Runnable::run);
    }
    return answers;
  }

  /** A pool's owner must see the templates that come with it, which belong to no cluster. */
  private static List<Desired> withTemplates(List<Desired> group, List<Desired> all) {
    Set<ResourceKey> named =
        group.stream()
            .filter(each -> each.kind().equals(Kinds.MACHINE_POOL.name()))
            .flatMap(
                pool ->
                    Kinds.MACHINE_POOL.readSpec(pool.spec()).templates().stream()
                        .map(name -> Kinds.MACHINE_TEMPLATE.key(pool.metadata().namespace(), name)))
            .collect(toSet());
    return named.isEmpty()
        ? group
        : Stream.concat(group.stream(), all.stream().filter(each -> named.contains(each.key())))
            .toList();
  }

  private static Diff.Item item(
      ApplyPlan.Step step,
      @Nullable Desired before,
      Map<String, Preview> answers,
      Duration patience) {
    ResourceKey key = step.desired().key();
    Preview answer =
        answers.getOrDefault(
            key.toString(),
            new Preview(
                key.toString(),
                List.of(),
                "its service did not answer within " + Durations.format(patience)));
    List<FieldChange> fields =
        before == null ? List.of() : FieldChange.between(before, step.desired());
    return new Diff.Item(
        key.kind(),
        key.namespace(),
        key.name(),
        step.effect(),
        fields,
        answer.changes(),
        answer.fault());
  }
}
