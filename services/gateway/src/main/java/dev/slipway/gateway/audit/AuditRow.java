package dev.slipway.gateway.audit;

import dev.slipway.model.Json;
import dev.slipway.model.access.AuditEntry;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** An entry of the audit trail, as JSON. The other columns are for filtering. */
@Entity
@Table(name = "audit")
class AuditRow {
  @Id long sequence;
  String namespace;
  String kind;
  String name;
  String who;
  String body;

  AuditRow() {}

  AuditRow(long sequence, AuditEntry entry) {
    this.sequence = sequence;
    this.namespace = entry.namespace();
    this.kind = entry.kind();
    this.name = entry.name();
    this.who = entry.who();
    this.body = Json.text(entry);
  }

  AuditEntry entry() {
    return Json.read(body, AuditEntry.class);
  }
}
