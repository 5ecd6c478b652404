package dev.slipway.model.access;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;

/**
 * What is known of a named token. Its value is not.
 *
 * @param suspended it dates from before a restore, and may have been revoked since
 */
@RecordBuilder
public record NamedToken(
    String namespace,
    String name,
    Grant grant,
    String createdBy,
    Instant createdAt,
    Instant expiresAt,
    boolean suspended)
    implements NamedTokenBuilder.With {

  /** The one answer that holds the value. */
  public record Issued(NamedToken token, String value) {
    @Override
    public String toString() {
      return token.toString();
    }
  }
}
