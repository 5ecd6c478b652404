package dev.slipway.gateway.access;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a request, by which way in, and with which roles. Every write checks its caller's role
 * and names the caller in the audit trail.
 *
 * @param name with its type, such as {@code user:oncall} or {@code token:shop/ci}
 * @param via how the request came in
 * @param expiresAt when its token expires
 */
public record Caller(
    String name, @JsonProperty("door") Via via, List<Grant> grants, @Nullable Instant expiresAt) {
  /** The other services, which ask for their resources' children. */
  public static final Caller SERVICES = admin("services", Via.CHILD_SPEC);

  /** What the gateway does by itself after a restore. */
  public static final Caller RESTORE = admin("restore", Via.RESTORE);

  /** The ways in which a request can reach the gateway. */
  public enum Via {
    REST,
    CONSOLE,
    KAFKA,
    WEBHOOK,
    KUBERNETES,
    RESTORE,
    CHILD_SPEC;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static Caller of(String name, Via via, Grant grant) {
    return new Caller(name, via, List.of(grant), null);
  }

  /** An admin of every namespace. */
  public static Caller admin(String name, Via via) {
    return of(name, via, Grant.of(Role.ADMIN, Grant.EVERYWHERE));
  }

  public boolean has(Role role, String namespace) {
    return grants.stream().anyMatch(grant -> grant.allows(role, namespace));
  }

  public void require(Role role, String namespace) {
    require(role, namespace, "this");
  }

  /** Refuses with 403 unless the caller has the role. The message names the operation. */
  public void require(Role role, String namespace, String operation) {
    if (!has(role, namespace)) {
      throw lacks(
          role,
          namespace.equals(Grant.EVERYWHERE) ? "every namespace" : "the namespace " + namespace,
          operation);
    }
  }

  public void requireSomewhere(Role role) {
    if (grants.stream().noneMatch(grant -> grant.role().includes(role))) {
      throw lacks(role, "some namespace", "this");
    }
  }

  private Refusal lacks(Role role, String place, String operation) {
    return Refusal.forbidden(
        "%s needs the role %s in %s, which %s does not have"
            .formatted(operation, role.wireName(), place, name));
  }
}
