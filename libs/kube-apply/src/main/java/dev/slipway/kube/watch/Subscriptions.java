package dev.slipway.kube.watch;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The watches that one run of an Application or AddonSet uses. A failure of the whole cluster is
 * thrown. A failure of one kind is returned.
 */
public final class Subscriptions {

  /** The result of watching a kind. */
  public sealed interface Lookup {}

  /** It is served, and its objects are known. */
  public record Watched(KindWatch watch) implements Lookup {}

  /** The cluster has no such kind. */
  public record Unknown() implements Lookup {}

  /** It cannot be listed. */
  public record Unreadable(ApiFailure failure) implements Lookup {}

  private record Name(String apiVersion, String kind, String scope) {}

  private final ClusterView view;
  private final String ownerUid;
  private final Runnable waker;
  private final Map<Name, Lookup> answers = new HashMap<>();
  private final Map<Name, Lookup> answersInAnyVersion = new HashMap<>();
  private final Set<WatchSelector> used = new HashSet<>();

  public Subscriptions(ClusterView view, String ownerUid, Runnable waker) {
    this.view = view;
    this.ownerUid = ownerUid;
    this.waker = waker;
  }

  /** The objects of a kind that any Application has marked, at least those of this namespace. */
  public Lookup of(String apiVersion, String kind, String namespace) {
    return answers.computeIfAbsent(
        new Name(apiVersion, kind, view.scopeOf(namespace)),
        name -> watch(() -> view.discovery().find(apiVersion, kind), name.scope()));
  }

  /** The watch that shows this object. */
  public Lookup of(String apiVersion, ObjectId id) {
    return of(apiVersion, id.kind(), id.namespace());
  }

  /** Like {@link #of}, but any version of the kind will do. */
  public Lookup ofAnyVersion(String apiVersion, ObjectId id) {
    Lookup exact = of(apiVersion, id);
    return exact instanceof Unknown
        ? answersInAnyVersion.computeIfAbsent(
            new Name(apiVersion, id.kind(), view.scopeOf(id.namespace())),
            name -> watch(() -> view.typeInAnyVersion(id), name.scope()))
        : exact;
  }

  /**
   * Wakes the owner when objects change that are named after this name. Returns a number that
   * changes when they do, or -1 if they cannot be watched, for whatever reason.
   */
  public long followNamedAfter(WatchSelector selector, String name) {
    try {
      return of(selector) instanceof Watched watched
          ? watched.watch().followNamedAfter(ownerUid, name)
          : -1;
    } catch (ApiFailure failure) {
      return -1;
    }
  }

  /** Call when definitions have been applied. */
  public void askAgainForUnknown() {
    answers.values().removeIf(Unknown.class::isInstance);
  }

  /** Ends the subscriptions of earlier runs that this one had no use for. */
  public void dropUnused() {
    view.unsubscribe(ownerUid, used);
  }

  private Lookup watch(Supplier<Optional<ResourceType>> discover, String scope) {
    Optional<ResourceType> type;
    try {
      type = discover.get();
    } catch (ApiFailure failure) {
      return unreadable(failure);
    }
    return type.isEmpty() ? new Unknown() : of(WatchSelector.ofApplications(type.get(), scope));
  }

  /** Wakes the owner when these objects change. It does not wait for the server. */
  public void follow(WatchSelector selector) {
    if (refusalOf(selector).isEmpty()) {
      used.add(selector);
      view.subscribe(selector, ownerUid, waker);
    }
  }

  public Lookup of(WatchSelector selector) {
    Optional<ApiFailure> refusal = refusalOf(selector);
    if (refusal.isPresent()) {
      return new Unreadable(refusal.get());
    }
    used.add(selector);
    KindWatch watch = view.subscribe(selector, ownerUid, waker);
    Optional<ApiFailure> lastFailure = watch.lastFailure();
    if (lastFailure.filter(ApiFailure::notFound).isPresent()) {
      view.drop(watch);
      return new Unknown();
    }
    return lastFailure.map(Subscriptions::unreadable).orElseGet(() -> new Watched(watch));
  }

  /** A watch that a tenant may not have is not started, or it would retry for ever. */
  private Optional<ApiFailure> refusalOf(WatchSelector selector) {
    return view.api().confinement().flatMap(tenant -> tenant.refusal(selector.path()));
  }

  private static Lookup unreadable(ApiFailure failure) {
    failure.rethrowIfWholeCluster();
    return new Unreadable(failure);
  }
}
