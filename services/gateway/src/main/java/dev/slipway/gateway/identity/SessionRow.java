package dev.slipway.gateway.identity;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;

/** A session of the console. */
@Entity
@Table(name = "console_session")
class SessionRow {
  @Id String id;
  String tokenKey;
  Instant expiresAt;

  SessionRow() {}

  SessionRow(String id, String tokenKey, Instant expiresAt) {
    this.id = id;
    this.tokenKey = tokenKey;
    this.expiresAt = expiresAt;
  }
}
