package dev.slipway.testrun;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.controller.RunResults;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.CommonReason;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one resource, in memory. As in a service, progress passes through JSON, and only
 * results that are news are kept.
 */
public final class TestRun<S extends Spec, D, P> implements Run<S, D, P> {
  private final Kind<S, D> kind;
  private final Class<P> progressType;
  private final ResourceKey key;
  private final TestResources resources;
  private final List<Action> pending = new CopyOnWriteArrayList<>();
  private final List<ResultRecorder> recorders = new ArrayList<>();
  private final List<ApplyResult> results = new CopyOnWriteArrayList<>();
  private final List<ChildResource> requested = new ArrayList<>();
  private final List<ResourceKey> ignored = new ArrayList<>();
  private final List<ResourceKey> deletions = new ArrayList<>();
  private final List<String> refusals = new ArrayList<>();
  private Snapshot<S, D> resource;
  private List<Action> actions = List.of();
  private volatile @Nullable String noted;
  private volatile @Nullable String committed;
  private volatile @Nullable String approvedDigest;
  private @Nullable String resultDigest;
  private volatile Runnable waker = () -> {};
  private volatile Runnable ownershipCheck = () -> {};
  private volatile Consumer<String> onCommit = json -> {};

  /** The resource must be among the resources already. */
  public TestRun(
      TestResources resources,
      Kind<S, D> kind,
      Class<P> progressType,
      String namespace,
      String name) {
    this.resources = resources;
    this.kind = kind;
    this.progressType = progressType;
    this.key = kind.key(namespace, name);
    this.resource = stored();
  }

  /** For a resource in the namespace {@code default}, with no others around it yet. */
  public static <S extends Spec, D, P> TestRun<S, D, P> of(
      Kind<S, D> kind, Class<P> progressType, String name, S spec) {
    TestResources resources = new TestResources();
    resources.apply(kind, "default", name, spec);
    return new TestRun<>(resources, kind, progressType, "default", name);
  }

  /** One run. If it throws, its progress and results are kept, unless it is an {@link Error}. */
  public Report run(Function<Run<S, D, P>, Report> work) {
    resource = stored();
    actions = List.copyOf(pending);
    pending.removeAll(actions);
    noted = committed;
    Stream.of(recorders, requested, deletions, refusals, ignored).forEach(List::clear);
    Instant startedAt = Instant.now();
    Report report;
    try {
      report = work.apply(this);
    } catch (RuntimeException e) {
      String fault = ErrorMessages.describe(e);
      recorders.forEach(each -> each.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, fault));
      end(Report.retrying("Error", CommonReason.ERROR.because(fault)), startedAt);
      throw e;
    }
    end(report, startedAt);
    return report;
  }

  private void end(Report report, Instant startedAt) {
    String trigger =
        actions.stream()
            .findFirst()
            .map(action -> action.verb().wireName())
            .orElse(Collections.min(triggers()).wireName());
    RunResults closed = RunResults.close(this, recorders, report, resultDigest, trigger, startedAt);
    if (!closed.breaches().isEmpty()) {
      throw new AssertionError("The run gave no outcome to " + closed.breaches());
    }
    resultDigest = closed.digest();
    results.addAll(closed.toPublish());
    committed = noted;
    resources.report(kind, resource, report);
  }

  public TestResources resources() {
    return resources;
  }

  /** The resource as the next run will find it. */
  public Snapshot<S, D> stored() {
    return resources.find(kind, key.namespace(), key.name()).orElseThrow();
  }

  public void edit(S spec) {
    resources.apply(kind, key.namespace(), key.name(), spec);
  }

  public void markForDeletion() {
    resources.put(kind, stored().metadata().markedForDeletion(Instant.now()), stored().spec());
  }

  /** For the next run. */
  public void ask(Action action) {
    pending.add(action);
  }

  public void ask(Action.Verb verb) {
    ask(new Action(UUID.randomUUID().toString(), verb, null, List.of(), null, Instant.now(), null));
  }

  /** It lasts until another plan is approved, or null is. */
  public void approve(@Nullable HeldPlan plan) {
    approvedDigest = plan == null ? null : plan.digest();
  }

  /** The progress as the database would have it; null for none. */
  public @Nullable String committedProgress() {
    return committed;
  }

  /** Puts other progress in the database, as a restore would. */
  public void restoreProgress(@Nullable String json) {
    committed = json;
    noted = json;
  }

  public void onWake(Runnable listener) {
    waker = listener;
  }

  /** Called at {@link #checkOwnership} and before {@link #recordIntent} commits. It may throw. */
  public void onOwnershipCheck(Runnable check) {
    ownershipCheck = check;
  }

  /** Called with the JSON that {@link #recordIntent} has committed. */
  public void onIntent(Consumer<String> listener) {
    onCommit = listener;
  }

  /** The results that were published since the last call, oldest first. */
  public List<ApplyResult> takeResults() {
    List<ApplyResult> taken = List.copyOf(results);
    results.removeAll(taken);
    return taken;
  }

  /** The children that the last run asked for. */
  public List<ChildResource> requested() {
    return List.copyOf(requested);
  }

  /** What the last run asked to have deleted. */
  public List<ResourceKey> deletions() {
    return List.copyOf(deletions);
  }

  /** Why the last run refused actions. */
  public List<String> refusals() {
    return List.copyOf(refusals);
  }

  @Override
  public Snapshot<S, D> resource() {
    return resource;
  }

  @Override
  public long askedAt() {
    return System.nanoTime();
  }

  @Override
  public Set<Trigger> triggers() {
    return Set.of(resource.observed() ? Trigger.WATCH : Trigger.SPEC);
  }

  @Override
  public <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> other, String name) {
    return resources.find(other, key.namespace(), name);
  }

  @Override
  public Optional<Boolean> isReady(Kind<?, ?> other, String name) {
    return find(other, name).map(Snapshot::ready);
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> other, String clusterName) {
    return resources.all(other).stream()
        .filter(each -> each.key().namespace().equals(key.namespace()))
        .filter(each -> each.spec().cluster(each.name()).equals(Optional.of(clusterName)))
        .toList();
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> peekInCluster(
      Kind<T, E> other, String clusterName) {
    return inCluster(other, clusterName);
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> list(Index<T, E> index, String value) {
    return resources.all(index.kind()).stream()
        .filter(each -> index.values().apply(each).contains(value))
        .toList();
  }

  @Override
  public <T extends Spec, E> void wakeOnlyFor(
      Kind<T, E> other, Snapshot<T, E> found, Function<Snapshot<T, E>, ?> part) {}

  @Override
  public <T extends Spec, E> void wakeOnlyFor(
      Index<T, E> index, List<Snapshot<T, E>> listed, Predicate<Snapshot<T, E>> matters) {
    listed.stream().filter(matters.negate()).map(Snapshot::key).forEach(ignored::add);
  }

  /** What the last run listed, and is not woken by. */
  public List<ResourceKey> ignored() {
    return List.copyOf(ignored);
  }

  @Override
  public Runnable waker() {
    return () -> waker.run();
  }

  @Override
  public boolean superseded() {
    return stored().metadata().generation() != resource.metadata().generation();
  }

  @Override
  public List<Action> actions() {
    return actions;
  }

  @Override
  public void refuse(Action action, String why) {
    refusals.add(why);
  }

  @Override
  public @Nullable String approvedDigest() {
    return approvedDigest;
  }

  @Override
  public Optional<P> progress() {
    return Optional.ofNullable(noted).map(json -> Json.read(json, progressType));
  }

  @Override
  public void noteProgress(P progress) {
    noted = Json.text(progress);
  }

  @Override
  public void recordIntent(P progress) {
    String json = Json.text(progress);
    noted = json;
    checkOwnership();
    committed = json;
    onCommit.accept(json);
  }

  @Override
  public void checkOwnership() {
    ownershipCheck.run();
  }

  @Override
  public void request(ChildResource child) {
    requested.add(child);
  }

  @Override
  public void requestDeletion(Kind<?, ?> other, String name) {
    deletions.add(other.key(key.namespace(), name));
  }

  @Override
  public ResultRecorder plan(Collection<ApplyRef> items) {
    ResultRecorder recorder = new ResultRecorder(items);
    recorders.add(recorder);
    return recorder;
  }
}
