package dev.slipway.gateway.bridge;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import java.util.List;
import java.util.Map;

/** The table of {@link BridgeReceipt}s, with one row for each custom resource. */
final class BridgeReceipts {
  private BridgeReceipts() {}

  static Map<ResourceKey, BridgeReceipt> findAll(SpecCatalog catalog, List<ResourceKey> keys) {
    return catalog
        .transaction()
        .sql(
            "select resource_key, body from bridge_receipt where resource_key = any("
                + Transaction.textsIn("?1")
                + ")",
            Object[].class,
            Json.text(keys.stream().map(ResourceKey::toString).toList()))
        .stream()
        .collect(
            toMap(
                row -> ResourceKey.parse((String) row[0]).orElseThrow(),
                row -> Json.read((String) row[1], BridgeReceipt.class)));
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
