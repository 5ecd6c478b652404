package dev.slipway.gateway.specs;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.jspecify.annotations.Nullable;

/** A stored resource, as JSON. The other columns are for queries. */
@Entity
@Table(name = "spec")
class SpecRow {
  @Id String resourceKey;
  String kind;
  String namespace;
  String name;
  String uid;
  @Nullable String clusterName;
  @Nullable String ownerUid;
  long sequence;
  String body;

  SpecRow() {}

  SpecRow(Desired desired) {
    Metadata metadata = desired.metadata();
    this.resourceKey = desired.key().toString();
    this.kind = desired.kind();
    this.namespace = metadata.namespace();
    this.name = metadata.name();
    this.uid = metadata.uid();
    this.clusterName = ParsedDesired.of(desired).cluster().map(ClusterId::name).orElse(null);
    this.ownerUid =
        metadata.ownerReferences().stream().findFirst().map(OwnerReference::uid).orElse(null);
    this.sequence = SpecCatalog.sequenceOf(desired);
    this.body = Json.text(desired);
  }

  Desired desired() {
    return Json.read(body, Desired.class);
  }
}
