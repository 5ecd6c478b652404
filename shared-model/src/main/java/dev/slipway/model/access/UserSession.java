package dev.slipway.model.access;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Locale;

/**
 * What is known of a session. Its value is not.
 *
 * @param id tells it from the caller's other sessions, and is no secret
 * @param who the caller, such as {@code user:oncall}
 */
public record UserSession(
    String id, String who, Client client, Instant createdAt, Instant expiresAt) {
  /** What holds a session. */
  public enum Client {
    CONSOLE,
    CLI;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
