package dev.slipway.gateway.read;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.request.Refusal;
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

/**
 * Reads resources. Specs come from the store, so a read sees every earlier write, whichever
 * instance took it.
 */
@Singleton
public class ReadModel {
  private static final int ROWS_AT_A_TIME = 500;

  private final SpecStore specs;
  private final ResourceCache cache;

  ReadModel(SpecStore specs, ResourceCache cache) {
    this.specs = specs;
    this.cache = cache;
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

  /** Up to {@code size} matching resources by name, from the first after the given name. */
  public Page<Desired> page(ReadScope scope, String after, int size) {
    List<Desired> matching = new ArrayList<>();
    String cursor = after;
    while (true) {
      String from = cursor;
      List<Desired> rows =
          specs.transact(
              catalog -> catalog.page(scope.kind(), scope.namespace(), from, ROWS_AT_A_TIME));
      rows.stream().filter(scope::selects).forEach(matching::add);
      if (matching.size() > size) {
        return new Page<>(matching.subList(0, size), matching.get(size - 1).metadata().name());
      }
      if (rows.size() < ROWS_AT_A_TIME) {
        return new Page<>(matching, null);
      }
      cursor = rows.get(rows.size() - 1).metadata().name();
    }
  }

  public List<Desired> all(Kind<?, ?> kind, String namespace) {
    return all(ReadScope.of(kind.plural(), namespace, null, null));
  }

  public List<Desired> all(ReadScope scope) {
    String name = scope.name();
    return name == null
        ? page(scope, "", Integer.MAX_VALUE).items()
        : find(new ResourceKey(scope.kind(), scope.namespace(), name)).stream()
            .filter(scope::selects)
            .toList();
  }
}
