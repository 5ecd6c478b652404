package dev.slipway.gateway.bridge;

import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import java.util.List;
import java.util.Optional;

/** The table of {@link BridgeReceipt}s, with one row for each custom resource. */
final class BridgeReceipts {
  private BridgeReceipts() {}

  static Optional<BridgeReceipt> find(SpecCatalog catalog, ResourceKey key) {
    return sql(catalog, "select body from bridge_receipt where resource_key = ?1", key.toString())
        .stream()
        .findFirst()
        .map(body -> Json.read(body, BridgeReceipt.class));
  }

  static void delete(SpecCatalog catalog, ResourceKey key) {
    sql(
        catalog,
        "delete from bridge_receipt where resource_key = ?1 returning resource_key",
        key.toString());
  }

  static void save(SpecCatalog catalog, ResourceKey key, BridgeReceipt receipt) {
    sql(
        catalog,
        "insert into bridge_receipt values (?1, ?2) on conflict (resource_key) do update set body = excluded.body returning resource_key",
        key.toString(),
        Json.text(receipt));
  }

  private static List<String> sql(SpecCatalog catalog, String sql, Object... parameters) {
    return catalog.transaction().sql(sql, String.class, parameters);
  }
}
