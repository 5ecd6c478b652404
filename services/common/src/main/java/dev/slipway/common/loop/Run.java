package dev.slipway.common.loop;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Snapshot;
import dev.slipway.common.table.Tables;
import dev.slipway.common.table.Wanted;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Ledger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a controller on one resource: what it may read, and how it records what it does. */
public final class Run<S extends Spec, D> implements Lookup {
  private final Workplace workplace;
  private final Memory memory;
  private final Desired desired;
  private final Snapshot<S, D> resource;
  private final Set<String> readable;
  private final List<Kind<?, ?>> awaitable;
  private final Set<Trigger> triggers;
  private final Actions actions;
  private final ChildRequests children;
  private final List<Results.Open> results = new ArrayList<>();
  private final Map<String, String> refusals = new HashMap<>();
  private final Instant startedAt = Instant.now();
  private @Nullable String progress;

  Run(
      Workplace workplace,
      Controller<S, D> controller,
      Memory memory,
      Wanted wanted,
      Set<Trigger> triggers,
      Actions actions) {
    this.workplace = workplace;
    this.memory = memory;
    this.desired = wanted.desired();
    this.resource = Snapshot.of(controller.kind(), wanted, memory.saved().status());
    this.readable =
        Stream.concat(Stream.of(controller.kind()), controller.reads().stream())
            .map(Kind::name)
            .collect(toSet());
    this.awaitable = controller.awaits();
    this.triggers = triggers;
    this.actions = actions;
    this.children = memory.childRequests();
    this.progress = memory.saved().progress();
  }

  /** The resource, with the status that the last run left. */
  public Snapshot<S, D> resource() {
    return resource;
  }

  public S spec() {
    return resource.spec();
  }

  @Override
  public ResourceKey key() {
    return resource.key();
  }

  public Metadata metadata() {
    return resource.metadata();
  }

  /**
   * Why it runs. Runs are level-triggered, so this is for labels and short cuts, never for
   * correctness.
   */
  public Set<Trigger> triggers() {
    return triggers;
  }

  /** A resource of the same namespace. When it appears, changes or goes, this one runs again. */
  @Override
  public <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name) {
    checkReadable(kind);
    follow(kind, name);
    return workplace.tables().find(kind, key().namespace(), name);
  }

  /** Like {@link #find}, also for a kind of {@link Controller#awaits}. Empty if there is none. */
  public Optional<Boolean> isReady(Kind<?, ?> kind, String name) {
    if (!awaitable.contains(kind)) {
      checkReadable(kind);
    }
    return workplace
        .tables()
        .desired()
        .get(follow(kind, name))
        .map(Wanted::desired)
        .map(found -> Resource.of(found, workplace.tables().statusOf(found).orElse(null)).ready());
  }

  private ResourceKey follow(Kind<?, ?> kind, String name) {
    ResourceKey read = kind.key(key().namespace(), name);
    workplace.dependencies().onResource(key(), read);
    memory.seen().note(read, workplace.tables());
    return read;
  }

  /** A cluster's resources of one kind, by name. When they change, this one runs again. */
  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> kind, String clusterName) {
    checkReadable(kind);
    ClusterId cluster = new ClusterId(key().namespace(), clusterName);
    workplace.dependencies().onMembers(key(), kind.name(), cluster);
    return workplace.tables().inCluster(kind, cluster);
  }

  /** Like {@link #inCluster}, but their changes do not wake this one. */
  public <T extends Spec, E> List<Snapshot<T, E>> peekInCluster(
      Kind<T, E> kind, String clusterName) {
    checkReadable(kind);
    return workplace.tables().inCluster(kind, new ClusterId(key().namespace(), clusterName));
  }

  /**
   * Says which part of a resource this run has used. Until the next run, a change that leaves that
   * part equal wakes nothing. The function is called on another thread, and must be quick.
   */
  public <T extends Spec, E> void wakeOnlyFor(
      Kind<T, E> kind, Snapshot<T, E> found, Function<Snapshot<T, E>, ?> part) {
    Tables tables = workplace.tables();
    ResourceKey read = found.key();
    Optional<?> used = Optional.of(part.apply(found));
    workplace
        .dependencies()
        .narrow(
            key(),
            read,
            () -> !tables.find(kind, read.namespace(), read.name()).map(part).equals(used));
  }

  /** A kind's resources in every namespace. When any of them changes, this one runs again. */
  public <T extends Spec, E> List<Snapshot<T, E>> all(Kind<T, E> kind) {
    checkReadable(kind);
    workplace.dependencies().onKind(key(), kind.name());
    return workplace.tables().all(kind);
  }

  /**
   * Asks for another run, from any thread and at any later time. Hand it to watches and futures.
   */
  public Runnable waker() {
    ResourceKey key = key();
    Consumer<ResourceKey> wake = workplace.wake();
    return () -> wake.accept(key);
  }

  /**
   * Whether a newer generation has arrived or the shard has gone, so that long work should stop
   * early.
   */
  public boolean superseded() {
    Optional<Metadata> newest =
        workplace.tables().desired().get(key()).map(wanted -> wanted.desired().metadata());
    return !workplace.holds().test(memory.lease())
        || newest
            .filter(
                now ->
                    now.uid().equals(metadata().uid())
                        && now.generation() == metadata().generation())
            .isEmpty();
  }

  /** Whether {@code sync} was asked for. It is acknowledged when this run ends. */
  public boolean syncRequested() {
    return actions.syncRequested();
  }

  /**
   * The actions that take effect in this run, oldest first. No later run sees them, so note what
   * must last.
   */
  public List<Action> actions() {
    return actions.accepted();
  }

  /** Answers an action of this run with no. It must then have no effect. */
  public void refuse(Action action, String why) {
    refusals.put(action.id(), why);
  }

  /** Whether exactly this plan was shown by {@link Report#holding} and then approved. */
  public boolean approved(HeldPlan plan) {
    return plan.digest().equals(actions.approvedDigest());
  }

  /** The digest of that plan, for a decision that is given values alone. */
  public @Nullable String approvedDigest() {
    return actions.approvedDigest();
  }

  /**
   * What earlier runs noted for this resource. It is private to the service, and never holds a
   * secret.
   */
  public <T> Optional<T> progress(Class<T> type) {
    return Optional.ofNullable(progress).map(json -> Json.read(json, type));
  }

  /** Notes progress. It is committed with the status, also if the run throws. */
  public void noteProgress(Object value) {
    progress = Json.text(value);
  }

  /**
   * Commits progress now, before a step that cannot be repeated. It fails unless this instance owns
   * the resource.
   */
  public void recordIntent(Object value) {
    noteProgress(value);
    memory.commit(memory.saved().withProgress(progress), false, transaction -> {});
  }

  /**
   * Call just before a destructive call. It throws unless this instance still owns the resource.
   */
  public void checkOwnership() {
    workplace.store().write(memory.lease()::fence);
  }

  /** Asks the gateway for a child, unless it is stored as given already. */
  public void request(Child child) {
    List<OwnerReference> owners =
        child.owned()
            ? List.of(new OwnerReference(key().kind(), key().name(), metadata().uid()))
            : List.of();
    Optional<Desired> stored = stored(child.kind(), child.name());
    if (stored.filter(present -> child.isStoredAs(present, owners)).isEmpty()) {
      children.apply(child, key().namespace(), owners, stored);
    }
  }

  /**
   * Asks the gateway to delete a resource that Slipway wrote, unless it is on its way out already.
   */
  public void requestDeletion(Kind<?, ?> kind, String name) {
    stored(kind, name)
        .filter(present -> !present.metadata().deleting())
        .ifPresent(children::delete);
  }

  /**
   * Opens this run's apply result. The chassis checks it against the plan and publishes it when the
   * run ends; if the run throws, what has no outcome by then is listed as not attempted.
   *
   * @param trigger why, in a word; null for the run's own trigger
   */
  public Ledger plan(
      Collection<ApplyRef> plan, @Nullable String revision, @Nullable String trigger) {
    Ledger ledger = new Ledger(plan);
    String why =
        trigger != null
            ? trigger
            : actions.trigger().orElseGet(() -> Collections.min(triggers).wireName());
    results.add(new Results.Open(desired, ledger, revision, why, startedAt));
    return ledger;
  }

  Actions answeredActions() {
    return actions.refusing(refusals);
  }

  List<Results.Open> results() {
    return results;
  }

  @Nullable String progressJson() {
    return progress;
  }

  private Optional<Desired> stored(Kind<?, ?> kind, String name) {
    checkReadable(kind);
    ResourceKey child = kind.key(key().namespace(), name);
    workplace.dependencies().onResource(key(), child);
    return workplace.tables().desired().get(child).map(Wanted::desired);
  }

  // The tables hold only declared kinds, and an undeclared one would read as absent.
  private void checkReadable(Kind<?, ?> kind) {
    if (!readable.contains(kind.name())) {
      throw new IllegalStateException(
          "the controller of " + key().kind() + " does not list " + kind.name() + " in reads()");
    }
  }
}
