package dev.slipway.common.controller;

import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.Preview;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Looks after one kind. Any bean of this type is run by the chassis, on a worker thread, one run at
 * a time for a resource. A run may make calls but never waits: it reports what it waits for and
 * returns, and runs again when a resource that it read changes, its {@link Run#waker} is called, or
 * its recheck is due. A run that throws is reported as an error and tried again with back-off.
 *
 * @param <P> what its runs remember between them, as JSON; {@code Void} for nothing
 */
public interface Controller<S extends Spec, D, P> {
  /** The service that this controller is part of. */
  String service();

  Kind<S, D> kind();

  Class<P> progressType();

  /** The other kinds that its runs read. */
  default List<Kind<?, ?>> reads() {
    return List.of();
  }

  /** The kinds of which its runs ask only {@link Run#isReady}. Those take far less memory. */
  default List<Kind<?, ?>> awaits() {
    return List.of();
  }

  /**
   * Multiplies its service's limit on runs at once for one cluster, for a kind with many short
   * runs. Runs that end together share a commit.
   */
  default int queueScale() {
    return 1;
  }

  /**
   * Whether it does better with no progress than with an outdated one. A restored progress is then
   * dropped if the resource has moved on since the backup.
   */
  default boolean rebuildsProgress() {
    return false;
  }

  /** Moves the world toward the spec. */
  Report reconcile(Run<S, D, P> run);

  /**
   * Takes the place of {@link #reconcile} once a resource is being deleted, until it reports {@link
   * Report#deleted}.
   */
  Report cleanUp(Run<S, D, P> run);

  /** The verbs that it takes beside sync, suspend, resume and approve; see {@link Run#actions}. */
  default Set<Action.Verb> verbs() {
    return Set.of();
  }

  /**
   * What it would do if the proposal were the desired state. This runs beside the runs, so it may
   * block, must be thread-safe, and writes nothing. What it throws is shown as the reason why it
   * cannot tell.
   */
  default List<Preview.Change> preview(Proposal<S, D, P> proposal) {
    return List.of();
  }

  /** How the resource's objects fare now. It runs as {@link #preview} does, and is polled. */
  default ObjectReport objects(Proposal<S, D, P> stored) {
    return ObjectReport.ofFault("this kind has no objects");
  }

  /** Called once, before any run, with what wakes a resource of this kind. It must not block. */
  default void start(Consumer<ResourceKey> wake) {}

  /**
   * What these resources follow outside Slipway may have changed unseen, after a push or before a
   * takeover. It looks in the background, and wakes those that are concerned. It must not block.
   */
  default void lookForChanges(List<ResourceKey> keys) {}

  /**
   * The resource is gone, or another instance has it: drop its watches and caches, and change
   * nothing in the world.
   */
  default void forget(ResourceKey key) {}

  /**
   * For a kind that mirrors the world: the keys that should exist. They are woken when a shard is
   * taken.
   */
  default Collection<ResourceKey> discovered() {
    return List.of();
  }

  /** For a kind that mirrors the world: the resource to create for a woken key that has none. */
  default Optional<ChildResource> discover(ResourceKey key) {
    return Optional.empty();
  }
}
