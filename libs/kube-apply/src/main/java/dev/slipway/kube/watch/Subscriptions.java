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

  private record Name(String apiVersion, String kind) {}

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

  /** The objects of a kind that any Application has marked. */
  public Lookup of(String apiVersion, String kind) {
    return answers.computeIfAbsent(
        new Name(apiVersion, kind), unused -> watch(() -> view.discovery().find(apiVersion, kind)));
  }

  /** Like {@link #of}, but any version of the kind will do. */
  public Lookup ofAnyVersion(String apiVersion, String kind) {
    Lookup exact = of(apiVersion, kind);
    return exact instanceof Unknown
        ? answersInAnyVersion.computeIfAbsent(
            new Name(apiVersion, kind),
            unused ->
                watch(() -> view.discovery().findInAnyVersion(ObjectId.groupOf(apiVersion), kind)))
        : exact;
  }

  /** Call when definitions have been applied. */
  public void askAgainForUnknown() {
    answers.values().removeIf(Unknown.class::isInstance);
  }

  /** Ends the subscriptions of earlier runs that this one had no use for. */
  public void dropUnused() {
    view.unsubscribe(ownerUid, used);
  }

  private Lookup watch(Supplier<Optional<ResourceType>> discover) {
    Optional<ResourceType> type;
    try {
      type = discover.get();
    } catch (ApiFailure failure) {
      return unreadable(failure);
    }
    return type.isEmpty() ? new Unknown() : of(WatchSelector.ofApplications(type.get()));
  }

  /** Wakes the owner when these objects change. It does not wait for the server. */
  public void follow(WatchSelector selector) {
    used.add(selector);
    view.subscribe(selector, ownerUid, waker);
  }

  public Lookup of(WatchSelector selector) {
    used.add(selector);
    KindWatch watch = view.subscribe(selector, ownerUid, waker);
    Optional<ApiFailure> lastFailure = watch.lastFailure();
    if (lastFailure.filter(ApiFailure::notFound).isPresent()) {
      view.drop(watch);
      return new Unknown();
    }
    return lastFailure.map(Subscriptions::unreadable).orElseGet(() -> new Watched(watch));
  }

  private static Lookup unreadable(ApiFailure failure) {
    failure.rethrowIfWholeCluster();
    return new Unreadable(failure);
  }
}
