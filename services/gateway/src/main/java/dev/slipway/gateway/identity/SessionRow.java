package dev.slipway.gateway.identity;

import dev.slipway.model.Json;
import dev.slipway.model.access.UserSession;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A session, under the SHA-256 of its value. */
@Entity
@Table(name = "user_session")
class SessionRow {
  /**
   * A session has either a user or a token.
   *
   * @param unclaimed the row stands for the code of a {@code slipway login}, and admits nobody
   */
  record Body(
      UserSession session,
      @Nullable OidcUser user,
      @Nullable String sealedToken,
      boolean unclaimed) {}

  @Id String digest;
  String who;
  Instant expiresAt;
  String body;

  SessionRow() {}

  SessionRow(String value, Instant expiresAt, Body body) {
    this.digest = RandomValues.digest(value);
    this.who = body.session().who();
    this.expiresAt = expiresAt;
    this.body = Json.text(body);
  }

  Body read() {
    return Json.read(body, Body.class);
  }
}
