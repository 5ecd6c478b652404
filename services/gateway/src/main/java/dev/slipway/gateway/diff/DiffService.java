package dev.slipway.gateway.diff;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.shard.Shards;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.gateway.admission.ApplyPlan;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Durations;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.TalosConfig;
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

/** Builds a diff by asking the service that owns each resource what it would change. */
@Singleton
public class DiffService {
  private static final int MAX_QUESTION_BYTES = 3 * 1024 * 1024;
  private static final Comparator<Desired> BY_NAME =
      Comparator.comparing(resource -> resource.metadata().name());

  /** The kinds of other shard groups that a kind's preview lists. */
  private static final Map<String, List<Kind<?, ?>>> READS =
      Map.of(
          Kinds.MACHINE.name(),
          List.of(Kinds.ADDRESS_POOL),
          Kinds.FLEET.name(),
          List.of(Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER));

  private final SpecStore specs;
  private final PreviewChannel previews;

  DiffService(SpecStore specs, PreviewChannel previews) {
    this.specs = specs;
    this.previews = previews;
  }

  /** What the owner would change for a resource as it is stored. */
  public Diff ofStored(ResourceKey key, Duration timeout) {
    Desired stored = specs.transact(catalog -> catalog.require(key));
    return of(List.of(ApplyPlan.Step.unchanged(stored)), timeout, /* live= */ false);
  }

  /** An owner that has not answered in time shows as a fault, never as no change. */
  public Diff of(List<ApplyPlan.Step> proposed, Duration timeout, boolean live) {
    Map<ResourceKey, ApplyPlan.Step> steps = new LinkedHashMap<>();
    proposed.forEach(step -> steps.put(step.desired().key(), step));
    Map<ResourceKey, Desired> stored =
        specs.transact(
            catalog -> {
              Consumer<Desired> alsoAsk =
                  other -> steps.putIfAbsent(other.key(), ApplyPlan.Step.unchanged(other));
              FleetEffects.fleetsOf(catalog, proposed).forEach(alsoAsk);
              proposed.stream()
                  .flatMap(step -> FleetEffects.raisedClusters(catalog, step.desired()))
                  .forEach(
                      raised ->
                          steps.merge(
                              raised.desired().key(),
                              raised,
                              (own, unused) ->
                                  own.effect() == Accepted.Effect.UNCHANGED ? raised : own));
              List.copyOf(steps.values())
                  .forEach(step -> machinesAndPoolsOf(catalog, step.desired()).forEach(alsoAsk));
              List.copyOf(steps.values())
                  .forEach(step -> membersOnSecrets(catalog, step.desired()).forEach(alsoAsk));
              return catalog.findAll(steps.keySet());
            });
    Map<String, Preview> answers =
        ask(steps.values().stream().map(ApplyPlan.Step::desired).toList(), timeout, live);
    return new Diff(
        steps.values().stream()
            .map(step -> item(step, stored.get(step.desired().key()), answers, timeout))
            .toList());
  }

  /** A change of a Cluster is carried out by its pools, and by its Machines that are in no pool. */
  private static Stream<Desired> machinesAndPoolsOf(SpecCatalog catalog, Desired cluster) {
    if (!cluster.kind().equals(Kinds.CLUSTER.name())) {
      return Stream.empty();
    }
    ClusterId id = new ClusterId(cluster.metadata().namespace(), cluster.metadata().name());
    return catalog.standaloneMachinesAndPools(id).stream().sorted(BY_NAME);
  }

  /**
   * The members of a pool that take their config from a Secret. The pool does not read that Secret,
   * so only they can show an edit of it.
   */
  private static Stream<Desired> membersOnSecrets(SpecCatalog catalog, Desired pool) {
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
        .filter(machine -> TalosConfig.namesSecret(machine.spec()))
        .sorted(BY_NAME);
  }

  private Map<String, Preview> ask(List<Desired> resources, Duration timeout, boolean live) {
    Instant deadline = Instant.now().plus(timeout);
    var byShardGroup =
        resources.stream()
            .collect(
                groupingBy(each -> Shards.groupOf(each.key(), ParsedDesired.of(each).cluster())));
    List<Question> questions =
        byShardGroup.values().stream()
            .map(group -> Question.aboutChanges(group, deadline, live, contextOf(group, resources)))
            .toList();
    if (questions.stream().anyMatch(question -> Json.bytes(question).length > MAX_QUESTION_BYTES)) {
      throw Refusal.badRequest(
          "one cluster's resources are larger than the limit of "
              + InputLimits.size(MAX_QUESTION_BYTES)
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
    List<Runnable> subscriptions =
        questions.stream()
            .map(question -> previews.ask(Store.sourceOf("gateway"), question, collect))
            .toList();
    try {
      boolean unused = outstanding.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      subscriptions.forEach(Runnable::run);
    }
    return answers;
  }

  /** What the request has of the resources that the group reads, and that are in other groups. */
  private static List<Desired> contextOf(List<Desired> group, List<Desired> all) {
    Set<ResourceKey> templates =
        group.stream()
            .filter(each -> each.kind().equals(Kinds.MACHINE_POOL.name()))
            .flatMap(
                pool ->
                    Kinds.MACHINE_POOL.readSpec(pool.spec()).templates().stream()
                        .map(name -> Kinds.MACHINE_TEMPLATE.key(pool.metadata().namespace(), name)))
            .collect(toSet());
    Set<String> kinds =
        group.stream()
            .flatMap(each -> READS.getOrDefault(each.kind(), List.of()).stream())
            .map(Kind::name)
            .collect(toSet());
    String namespace = group.get(0).metadata().namespace();
    return all.stream()
        .filter(
            each ->
                templates.contains(each.key())
                    || (kinds.contains(each.kind())
                        && each.metadata().namespace().equals(namespace)))
        .filter(each -> !group.contains(each))
        .toList();
  }

  private static Diff.Item item(
      ApplyPlan.Step step,
      @Nullable Desired before,
      Map<String, Preview> answers,
      Duration timeout) {
    ResourceKey key = step.desired().key();
    String silence = "its service did not answer within " + Durations.format(timeout);
    Preview answer =
        answers.getOrDefault(key.toString(), new Preview(key.toString(), List.of(), silence));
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
