package dev.slipway.common.controller;

import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.apply.ApplyRef;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One run of a controller on one resource: what it may read, and how it records what it does. What
 * it reads through {@link ResourceReader} wakes it again when that changes.
 *
 * @param <S> the kind's spec
 * @param <D> what its status holds beside the common fields
 * @param <P> the controller's progress
 */
public interface Run<S extends Spec, D, P> extends ResourceReader {
  /** The resource, with the status that the last run left. */
  Snapshot<S, D> resource();

  default S spec() {
    return resource().spec();
  }

  @Override
  default ResourceKey key() {
    return resource().key();
  }

  default Metadata metadata() {
    return resource().metadata();
  }

  /** Why it runs. Runs are level-triggered, so this is for short cuts, never for correctness. */
  Set<Trigger> triggers();

  /**
   * When this instance had both the resource and its present desired state, by {@link
   * System#nanoTime}, or some time after that. What was fetched since then is new enough.
   */
  long askedAt();

  /** Like {@link #find}, also for a kind of {@link Controller#awaits}. Empty if there is none. */
  Optional<Boolean> isReady(Kind<?, ?> kind, String name);

  /** Like {@link #inCluster}, but their changes do not wake this one. */
  <T extends Spec, E> List<Snapshot<T, E>> peekInCluster(Kind<T, E> kind, String clusterName);

  /**
   * Says which part of a resource this run has used. Until the next run, a change that leaves that
   * part equal wakes nothing. The function is called on another thread, and must be quick.
   */
  <T extends Spec, E> void wakeOnlyFor(
      Kind<T, E> kind, Snapshot<T, E> found, Function<Snapshot<T, E>, ?> part);

  /**
   * Says which of the resources that this run has listed it cares about. Until the next run, any
   * other wakes it only by coming to pass the test. That is called on another thread, and must be
   * quick.
   */
  <T extends Spec, E> void wakeOnlyFor(
      Index<T, E> index, List<Snapshot<T, E>> listed, Predicate<Snapshot<T, E>> matters);

  /**
   * Asks for another run, from any thread and at any later time. Hand it to watches and futures.
   */
  Runnable waker();

  /**
   * Whether a newer generation has arrived or the shard has gone, so that long work should stop.
   */
  boolean superseded();

  /** The actions that take effect in this run, oldest first. No later run sees them. */
  List<Action> actions();

  /** Whether {@code sync} was asked for. It is acknowledged when this run ends. */
  default boolean syncRequested() {
    return actions().stream()
        .anyMatch(
            action -> action.verb() == Action.Verb.SYNC || action.verb() == Action.Verb.REGENERATE);
  }

  /** Answers an action of this run with no. It must then have no effect. */
  void refuse(Action action, String why);

  /** The digest of the plan that was shown by {@link Report#holding} and then approved. */
  @Nullable String approvedDigest();

  default boolean approved(HeldPlan plan) {
    return plan.digest().equals(approvedDigest());
  }

  /** What was last noted for this resource. It is private to the service, and holds no secret. */
  Optional<P> progress();

  /** Notes progress. It is committed with the status, also if the run throws. */
  void noteProgress(P progress);

  /**
   * Commits progress now, before a step that cannot be repeated. It throws unless this instance
   * owns the resource.
   */
  void recordIntent(P progress);

  /**
   * Call just before a destructive call. It throws unless this instance still owns the resource.
   */
  void checkOwnership();

  /** Asks the gateway for a child, unless it is stored as given already. */
  void request(ChildResource child);

  /** Why the gateway refused the last request for a child, by the child's key. */
  default Map<String, String> refusedChildren() {
    return Map.of();
  }

  /**
   * Asks the gateway to delete a resource that Slipway wrote, unless it is being deleted already.
   */
  void requestDeletion(Kind<?, ?> kind, String name);

  /**
   * Starts an apply result for these items. When the run ends, the result is published if it is
   * {@linkplain RunResults news}.
   */
  ResultRecorder plan(Collection<ApplyRef> items);
}
