package dev.slipway.gateway.read;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Page;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads resources. Specs come from the store, so a read sees every earlier write, whichever
 * instance took it. Only what is not Ready comes from the {@link ResourceIndex}.
 */
@Singleton
public class ReadModel {
  private static final int ROWS_AT_A_TIME = 500;

  private final SpecStore specs;
  private final ResourceCache cache;
  private final ResourceIndex index;

  ReadModel(SpecStore specs, ResourceCache cache, ResourceIndex index) {
    this.specs = specs;
    this.cache = cache;
    this.index = index;
  }

  public Optional<Desired> find(ResourceKey key) {
    return specs.transact(catalog -> catalog.find(key));
  }

  public Desired stored(ResourceKey key) {
    return find(key).orElseThrow(() -> Refusal.notFound(key));
  }

  public Resource withStatus(Desired desired) {
    return cache.withStatus(desired);
  }

  /**
   * Up to {@code size} matching resources by namespace and name, from the first after the given
   * key.
   *
   * @param cursorOf what a client passes to continue after a key
   */
  public Page<Resource> page(
      ReadScope scope, ResourceKey after, int size, Function<ResourceKey, String> cursorOf) {
    List<Desired> found = matching(scope, after, size + 1L);
    return new Page<>(
        found.stream().limit(size).map(this::withStatus).filter(scope::selectsStateOf).toList(),
        found.size() > size ? cursorOf.apply(found.get(size - 1).key()) : null);
  }

  public List<Desired> all(Kind<?, ?> kind, String namespace) {
    return all(ReadScope.of(kind.plural(), namespace, null, null, false));
  }

  public List<Desired> all(ReadScope scope) {
    String name = scope.name();
    return name == null
        ? matching(scope, scope.start(), Integer.MAX_VALUE)
        : scope.namespaces().names().stream()
            .flatMap(namespace -> find(new ResourceKey(scope.kind(), namespace, name)).stream())
            .filter(scope::selects)
            .toList();
  }

  /** At least the first {@code size} matches, if there are so many. */
  private List<Desired> matching(ReadScope scope, ResourceKey after, long size) {
    if (scope.notReady()) {
      specs.requireOpen();
      return index.notReady(scope, after, size).stream().map(IndexedResource::desired).toList();
    }
    List<Desired> matching = new ArrayList<>();
    ResourceKey cursor = after;
    while (true) {
      ResourceKey from = cursor;
      List<Desired> rows = specs.transact(catalog -> rows(catalog, scope.namespaces(), from));
      rows.stream().filter(scope::selects).forEach(matching::add);
      if (matching.size() >= size || rows.size() < ROWS_AT_A_TIME) {
        return matching;
      }
      cursor = rows.get(rows.size() - 1).key();
    }
  }

  private static List<Desired> rows(SpecCatalog catalog, Namespaces namespaces, ResourceKey after) {
    if (namespaces.equals(Namespaces.ALL)) {
      return catalog.pageEverywhere(after, ROWS_AT_A_TIME);
    }
    // Each namespace is read through its own part of the index, so no other can slow it down.
    List<Desired> rows = new ArrayList<>();
    for (String namespace : namespaces.names()) {
      int order = namespace.compareTo(after.namespace());
      if (order >= 0 && rows.size() < ROWS_AT_A_TIME) {
        String from = order == 0 ? after.name() : "";
        rows.addAll(catalog.page(after.kind(), namespace, from, ROWS_AT_A_TIME - rows.size()));
      }
    }
    return rows;
  }
}
