package dev.slipway.gateway.identity;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.NamedToken;
import dev.slipway.model.access.Role;
import dev.slipway.model.access.TokenRequest;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tokens for programs, which a namespace's admins make and revoke. Nothing is cached, so a revoked
 * one fails at once on every instance.
 */
@Singleton
public class NamedTokens {
  private static final String KIND = "Token";
  private static final String CALLER_PREFIX = "token:";
  private static final String VALUE_PREFIX = "slipway_";
  private static final Pattern VALUE = Pattern.compile(VALUE_PREFIX + "[0-9a-f]{64}");
  private static final int MAX_PER_NAMESPACE = 1000;

  private final SpecStore specs;

  NamedTokens(SpecStore specs) {
    this.specs = specs;
  }

  public NamedToken.Issued create(Caller caller, String namespace, TokenRequest request) {
    if (caller.name().startsWith(CALLER_PREFIX)) {
      throw Refusal.forbidden("a named token cannot make another, which would outlive it");
    }
    List<String> namespaces =
        Stream.concat(Stream.of(namespace), request.alsoIn().stream()).distinct().toList();
    namespaces.forEach(each -> caller.require(Role.ADMIN, each, "making this token"));
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    NamedToken token =
        new NamedToken(
            namespace,
            request.name(),
            new Grant(request.role(), namespaces),
            caller.name(),
            now,
            now.plus(request.lifetime()),
            false);
    String value = VALUE_PREFIX + RandomValues.hex(32);
    specs.write(
        catalog -> {
          refuseIfNoRoom(lockedIn(catalog, namespace), token);
          catalog.transaction().insert(List.of(new TokenRow(RandomValues.digest(value), token)));
          AuditTrail.record(catalog, caller, auditEvents("created", token));
        });
    return new NamedToken.Issued(token, value);
  }

  public NamedToken revoke(Caller caller, String namespace, String name) {
    return specs.accept(
        catalog -> {
          NamedToken token = locked(catalog, namespace, name);
          catalog.recordRevocation();
          catalog
              .transaction()
              .execute("delete from TokenRow where namespace = ?1 and name = ?2", namespace, name);
          AuditTrail.record(catalog, caller, auditEvents("revoked", token));
          return token;
        });
  }

  /** Lifts a suspension. The caller needs the same roles as for making the token. */
  public NamedToken resume(Caller caller, String namespace, String name) {

    return specs.transact(
        catalog -> {
          NamedToken token = locked(catalog, namespace, name).withSuspended(false);
          if (caller.name().startsWith(CALLER_PREFIX)) {
            throw Refusal.forbidden("a named token cannot resume another, which would outlive it");
          }
          for (String each : token.grant().namespaces()) {
            caller.require(Role.ADMIN, each, "resuming this token");
          }
          store(catalog, token);
          AuditTrail.record(catalog, caller, auditEvents("resume", token));
          return token;
        });
  }

  /** For after a restore: any token in the backup may have been revoked since. */
  public static void suspendAll(SpecCatalog catalog) {
    List<NamedToken> tokens = select(catalog, "");
    tokens.forEach(token -> store(catalog, token.withSuspended(true)));
    AuditTrail.record(
        catalog,
        Caller.RESTORE,
        tokens.stream().flatMap(token -> auditEvents("suspend", token).stream()).toList());
  }

  private static void store(SpecCatalog catalog, NamedToken token) {
    catalog
        .transaction()
        .execute(
            "update TokenRow set body = ?1 where namespace = ?2 and name = ?3",
            Json.text(token),
            token.namespace(),
            token.name());
  }

  private static NamedToken locked(SpecCatalog catalog, String namespace, String name) {
    return lockedIn(catalog, namespace).stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Refusal.notFound(new ResourceKey(KIND, namespace, name)));
  }

  /** The tokens of one namespace, or of all for {@link Grant#EVERYWHERE}. */
  public List<NamedToken> list(String namespace) {
    return specs.transact(
        catalog ->
            namespace.equals(Grant.EVERYWHERE)
                ? select(catalog, "")
                : select(catalog, "where namespace = ?1", namespace));
  }

  Optional<Caller> identify(String value, Caller.Via via) {
    if (!VALUE.matcher(value).matches()) {
      return Optional.empty();
    }
    return specs
        .transact(catalog -> catalog.transaction().find(TokenRow.class, RandomValues.digest(value)))
        .map(TokenRow::token)
        .map(
            token -> {
              if (token.suspended()) {
                throw Refusal.unauthorized(
                    "the token is suspended, since it may have been revoked before the database was restored; an admin can run: slipway token resume %s -n %s"
                        .formatted(token.name(), token.namespace()));
              }
              return new Caller(callerName(token), via, List.of(token.grant()), token.expiresAt());
            });
  }

  private static void refuseIfNoRoom(List<NamedToken> existing, NamedToken token) {
    if (existing.stream().anyMatch(other -> other.name().equals(token.name()))) {
      throw Refusal.conflict("name: a token has this name; revoke it, or choose another name");
    }
    if (existing.size() >= MAX_PER_NAMESPACE) {
      throw Refusal.conflict(
          "the limit of " + MAX_PER_NAMESPACE + " tokens in a namespace is reached; revoke some");
    }
  }

  private static List<NamedToken> lockedIn(SpecCatalog catalog, String namespace) {
    catalog.transaction().lock("tokens " + namespace);
    return select(catalog, "where namespace = ?1", namespace);
  }

  private static List<NamedToken> select(SpecCatalog catalog, String where, Object... parameters) {
    return catalog
        .transaction()
        .query("from TokenRow " + where + " order by namespace, name", TokenRow.class, parameters)
        .stream()
        .map(TokenRow::token)
        .toList();
  }

  /** One audit event for each namespace that the token reaches, so that its admins see it. */
  private static List<AuditEvent> auditEvents(String action, NamedToken token) {
    String detail =
        "%s, %s until %s"
            .formatted(callerName(token), token.grant().role().wireName(), token.expiresAt());
    return token.grant().namespaces().stream()
        .map(
            each -> new AuditEvent(action, new ResourceKey(KIND, each, token.name()), null, detail))
        .toList();
  }

  private static String callerName(NamedToken token) {
    return CALLER_PREFIX + token.namespace() + "/" + token.name();
  }
}
