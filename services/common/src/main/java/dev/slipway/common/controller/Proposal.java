package dev.slipway.common.controller;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A resource as a request would make it, among the request's other resources laid over the stored
 * ones.
 */
public final class Proposal<S extends Spec, D, P> implements ResourceReader {
  private final Kind<S, D> kind;
  private final ParsedDesired proposed;
  private final Map<ResourceKey, ParsedDesired> request;
  private final ResourceCache cache;
  private final @Nullable P progress;
  private final boolean live;
  private final long askedAt;

  public Proposal(
      Kind<S, D> kind,
      ParsedDesired proposed,
      Map<ResourceKey, ParsedDesired> request,
      ResourceCache cache,
      @Nullable P progress,
      boolean live,
      long askedAt) {
    this.askedAt = askedAt;
    this.kind = kind;
    this.proposed = proposed;
    this.request = request;
    this.cache = cache;
    this.progress = progress;
    this.live = live;
  }

  /** When the question came, by {@link System#nanoTime}. All its resources can share a fetch. */
  public long askedAt() {
    return askedAt;
  }

  /** Whether the queries that the spec holds are to be tried. */
  public boolean live() {
    return live;
  }

  /**
   * The resource as it would be, with its present status. It may be new, or marked for deletion.
   */
  public Snapshot<S, D> resource() {
    return snapshot(kind, proposed);
  }

  /** The resource as it is now; empty if it is new. */
  public Optional<Snapshot<S, D>> stored() {
    return cache
        .find(kind, key().namespace(), key().name())
        .filter(found -> found.metadata().uid().equals(metadata().uid()));
  }

  public S spec() {
    return kind.specType().cast(proposed.spec());
  }

  public Metadata metadata() {
    return proposed.desired().metadata();
  }

  /** What runs have noted for this resource. */
  public Optional<P> progress() {
    return Optional.ofNullable(progress);
  }

  @Override
  public ResourceKey key() {
    return proposed.desired().key();
  }

  @Override
  public <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> other, String name) {
    return Optional.ofNullable(request.get(other.key(key().namespace(), name)))
        .map(wanted -> snapshot(other, wanted))
        .or(() -> cache.find(other, key().namespace(), name));
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> other, String clusterName) {
    ClusterId cluster = new ClusterId(key().namespace(), clusterName);
    Map<String, Snapshot<T, E>> members = new TreeMap<>();
    cache.inCluster(other, cluster).forEach(member -> members.put(member.name(), member));
    request.values().stream()
        .filter(
            wanted ->
                wanted.desired().kind().equals(other.name())
                    && wanted.cluster().equals(Optional.of(cluster)))
        .forEach(
            wanted -> members.put(wanted.desired().metadata().name(), snapshot(other, wanted)));
    return List.copyOf(members.values());
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> list(Index<T, E> index, String value) {
    Stream<Snapshot<T, E>> requested =
        request.values().stream()
            .filter(wanted -> wanted.desired().kind().equals(index.kind().name()))
            .map(wanted -> snapshot(index.kind(), wanted))
            .filter(found -> index.values().apply(found).contains(value));
    return Stream.concat(
            cache.list(index, value).stream().filter(found -> !request.containsKey(found.key())),
            requested)
        .sorted(
            Comparator.comparing((Snapshot<T, E> found) -> found.key().namespace())
                .thenComparing(Snapshot::name))
        .toList();
  }

  private <T extends Spec, E> Snapshot<T, E> snapshot(Kind<T, E> of, ParsedDesired wanted) {
    return Snapshot.of(of, wanted, cache.statusOf(wanted.desired()).orElse(null));
  }
}
