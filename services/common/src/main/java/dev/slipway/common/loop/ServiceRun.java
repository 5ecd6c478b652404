package dev.slipway.common.loop;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.apply.ApplyRef;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Run} on the cache and the database of a service. */
final class ServiceRun<S extends Spec, D, P> implements Run<S, D, P> {
  private final ServiceContext context;
  private final ResourceState state;

  private final Snapshot<S, D> resource;
  private final Map<String, String> refusedChildren;
  private final Set<String> readable;
  private final List<Kind<?, ?>> awaitable;
  private final Set<Trigger> triggers;
  private final PendingActions actions;
  private final ChildRequests children;
  private final Class<P> progressType;
  private final List<ResultRecorder> results = new ArrayList<>();
  private final Map<String, String> refusals = new HashMap<>();

  private @Nullable String progress;

  ServiceRun(
      ServiceContext context,
      Controller<S, D, P> controller,
      ResourceState state,
      ParsedDesired wanted,
      Set<Trigger> triggers,
      PendingActions actions) {
    this.context = context;
    this.state = state;
    this.progressType = controller.progressType();
    this.resource = Snapshot.of(controller.kind(), wanted, state.saved().status());
    this.refusedChildren = wanted.desired().refusedChildren();
    this.readable =
        Stream.concat(Stream.of(controller.kind()), controller.reads().stream())
            .map(Kind::name)
            .collect(toSet());
    this.awaitable = controller.awaits();
    this.triggers = triggers;
    this.actions = actions;
    this.children = state.childRequests();
    this.progress = state.saved().progress();
  }

  @Override
  public Snapshot<S, D> resource() {
    return resource;
  }

  @Override
  public long askedAt() {
    return state.askedAt();
  }

  @Override
  public Set<Trigger> triggers() {
    return triggers;
  }

  @Override
  public <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name) {
    checkReadable(kind);
    follow(kind, name);
    return context.cache().find(kind, key().namespace(), name);
  }

  @Override
  public Optional<Boolean> isReady(Kind<?, ?> kind, String name) {
    if (!awaitable.contains(kind)) {
      checkReadable(kind);
    }
    return context
        .cache()
        .desired()
        .get(follow(kind, name))
        .map(ParsedDesired::desired)
        .map(found -> context.cache().withStatus(found).ready());
  }

  private ResourceKey follow(Kind<?, ?> kind, String name) {
    ResourceKey read = kind.key(key().namespace(), name);
    context.dependencies().onResource(key(), read);
    state.seen().note(read, context.cache());
    return read;
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> kind, String clusterName) {
    checkReadable(kind);
    ClusterId cluster = new ClusterId(key().namespace(), clusterName);
    context.dependencies().onMembers(key(), kind.name(), cluster);
    return context.cache().inCluster(kind, cluster);
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> peekInCluster(
      Kind<T, E> kind, String clusterName) {
    checkReadable(kind);
    return context.cache().inCluster(kind, new ClusterId(key().namespace(), clusterName));
  }

  @Override
  public <T extends Spec, E> void wakeOnlyFor(
      Kind<T, E> kind, Snapshot<T, E> found, Function<Snapshot<T, E>, ?> part) {
    ResourceCache cache = context.cache();
    ResourceKey read = found.key();
    Optional<?> used = Optional.of(part.apply(found));
    context
        .dependencies()
        .narrow(
            key(),
            read,
            changed -> !cache.find(kind, read.namespace(), read.name()).map(part).equals(used));
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> list(Index<T, E> index, String value) {
    checkReadable(index.kind());
    context.dependencies().onEntry(key(), new Index.Entry(index, value));
    return context.cache().list(index, value);
  }

  @Override
  public <T extends Spec, E> void wakeOnlyFor(
      Index<T, E> index, List<Snapshot<T, E>> listed, Predicate<Snapshot<T, E>> matters) {
    ResourceCache cache = context.cache();
    Set<ResourceKey> used = listed.stream().filter(matters).map(Snapshot::key).collect(toSet());
    context
        .dependencies()
        .narrow(
            key(),
            index,
            changed ->
                used.contains(changed)
                    || cache
                        .find(index.kind(), changed.namespace(), changed.name())
                        .filter(matters)
                        .isPresent());
  }

  @Override
  public Runnable waker() {
    ResourceKey key = key();
    Consumer<ResourceKey> wake = context.wake();
    return () -> wake.accept(key);
  }

  @Override
  public boolean superseded() {
    Optional<Metadata> newest =
        context.cache().desired().get(key()).map(wanted -> wanted.desired().metadata());
    return !context.holds().test(state.lease())
        || newest
            .filter(
                now ->
                    now.uid().equals(metadata().uid())
                        && now.generation() == metadata().generation())
            .isEmpty();
  }

  @Override
  public List<Action> actions() {
    return actions.accepted();
  }

  @Override
  public void refuse(Action action, String why) {
    refusals.put(action.id(), why);
  }

  @Override
  public @Nullable String approvedDigest() {
    return actions.approvedDigest();
  }

  @Override
  public Optional<P> progress() {
    return Optional.ofNullable(progress).map(json -> Json.read(json, progressType));
  }

  @Override
  public void noteProgress(P value) {
    progress = Json.text(value);
  }

  @Override
  public void recordIntent(P value) {
    noteProgress(value);
    state.commit(state.saved().withProgress(progress), false, transaction -> {});
  }

  @Override
  public void checkOwnership() {
    context.store().write(state.lease()::fence);
  }

  @Override
  public void request(ChildResource child) {
    List<OwnerReference> owners =
        child.owned()
            ? List.of(new OwnerReference(key().kind(), key().name(), metadata().uid()))
            : List.of();
    Optional<Desired> stored = stored(child.kind(), child.name());
    if (stored.filter(present -> child.isStoredAs(present, owners)).isEmpty()) {
      children.apply(child, key().namespace(), owners, stored);
    }
  }

  @Override
  public Map<String, String> refusedChildren() {
    return refusedChildren;
  }

  @Override
  public void requestDeletion(Kind<?, ?> kind, String name) {
    stored(kind, name)
        .filter(present -> !present.metadata().deleting())
        .ifPresent(children::delete);
  }

  @Override
  public ResultRecorder plan(Collection<ApplyRef> items) {
    ResultRecorder recorder = new ResultRecorder(items);
    results.add(recorder);
    return recorder;
  }

  /** Why it runs, for a result that names no cause of its own. */
  String trigger() {
    return actions.trigger().orElseGet(() -> Collections.min(triggers).wireName());
  }

  PendingActions answeredActions() {
    return actions.refusing(refusals);
  }

  List<ResultRecorder> results() {
    return results;
  }

  @Nullable String progressJson() {
    return progress;
  }

  private Optional<Desired> stored(Kind<?, ?> kind, String name) {
    checkReadable(kind);
    ResourceKey child = kind.key(key().namespace(), name);
    context.dependencies().onResource(key(), child);
    return context.cache().desired().get(child).map(ParsedDesired::desired);
  }

  // The cache holds only declared kinds, and an undeclared one would read as absent.
  private void checkReadable(Kind<?, ?> kind) {
    if (!readable.contains(kind.name())) {
      throw new IllegalStateException(
          "the controller of " + key().kind() + " does not list " + kind.name() + " in reads()");
    }
  }
}
