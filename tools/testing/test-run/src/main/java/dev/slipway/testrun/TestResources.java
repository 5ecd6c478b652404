package dev.slipway.testrun;

import static java.util.Comparator.comparing;

import dev.slipway.common.controller.Report;
import dev.slipway.common.loop.StatusFactory;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The resources that one or several {@link TestRun}s read, in memory. */
public final class TestResources {
  private final Map<ResourceKey, Snapshot<?, ?>> stored =
      new ConcurrentSkipListMap<>(
          comparing(ResourceKey::namespace)
              .thenComparing(ResourceKey::name)
              .thenComparing(ResourceKey::kind));

  public static Metadata metadata(String namespace, String name) {
    return new Metadata(
        name,
        namespace,
        UUID.randomUUID().toString(),
        1,
        "1",
        Instant.now(),
        null,
        Map.of(),
        Map.of(),
        List.of());
  }

  /**
   * Stores a resource as the gateway would. A new spec is a new generation, and the status stays.
   */
  public <S extends Spec, D> void apply(Kind<S, D> kind, String namespace, String name, S spec) {
    Optional<Snapshot<S, D>> before = find(kind, namespace, name);
    Metadata metadata =
        before
            .map(
                old ->
                    old.spec().equals(spec)
                        ? old.metadata()
                        : old.metadata().withGeneration(old.metadata().generation() + 1))
            .orElseGet(() -> metadata(namespace, name));
    put(kind, metadata, spec);
  }

  /** The status stays if the uid does. */
  public <S extends Spec, D> void put(Kind<S, D> kind, Metadata metadata, S spec) {
    Status status =
        find(kind, metadata.namespace(), metadata.name())
            .filter(old -> old.metadata().uid().equals(metadata.uid()) && old.details().isPresent())
            .map(Snapshot::status)
            .orElse(null);
    put(kind, metadata, spec, status);
  }

  public <S extends Spec, D> void put(
      Kind<S, D> kind, Metadata metadata, S spec, @Nullable Status status) {
    put(
        Snapshot.of(
            kind,
            new ParsedDesired(Desired.of(kind.name(), metadata, Json.tree(spec)), spec),
            status));
  }

  public void put(Snapshot<?, ?> resource) {
    stored.put(resource.key(), resource);
  }

  /** Gives a stored resource the status that this report of its controller would. */
  public <S extends Spec, D> void report(
      Kind<S, D> kind, String namespace, String name, Report report) {
    report(kind, find(kind, namespace, name).orElseThrow(), report);
  }

  <S extends Spec, D> void report(Kind<S, D> kind, Snapshot<S, D> observed, Report report) {
    Snapshot<S, D> now = find(kind, observed.key().namespace(), observed.name()).orElse(observed);
    put(
        kind,
        now.metadata(),
        now.spec(),
        StatusFactory.of(
            observed.metadata().generation(), observed.status(), report, List.of(), Instant.now()));
  }

  public void remove(ResourceKey key) {
    stored.remove(key);
  }

  public <S extends Spec, D> Optional<Snapshot<S, D>> find(
      Kind<S, D> kind, String namespace, String name) {
    return Optional.ofNullable(stored.get(kind.key(namespace, name)))
        .map(found -> typed(kind, found));
  }

  /** By namespace and name. */
  public <S extends Spec, D> List<Snapshot<S, D>> all(Kind<S, D> kind) {
    return stored.values().stream()
        .filter(each -> each.key().kind().equals(kind.name()))
        .map(each -> typed(kind, each))
        .toList();
  }

  private static <S extends Spec, D> Snapshot<S, D> typed(Kind<S, D> kind, Snapshot<?, ?> found) {
    return new Snapshot<>(
        found.resource(),
        kind.specType().cast(found.spec()),
        found.details().map(kind.detailsType()::cast));
  }
}
