package dev.slipway.gateway.identity;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.CliLogin;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.UserSession;
import dev.slipway.model.access.UserSession.Client;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sessions of the console and the CLI. Nothing is cached, so one that is ended fails at once on
 * every instance.
 */
@Singleton
public class UserSessions {
  /** How long a person has to carry a code from the browser to the CLI. */
  public static final Duration CODE_LIFETIME = Duration.ofMinutes(5);

  private static final Duration WITH_A_TOKEN = Duration.ofHours(12);
  private static final int MOST_OF_ONE_CALLER = 100;
  private static final String VALUE_PREFIX = "slipway_session_";
  private static final Pattern VALUE = Pattern.compile(VALUE_PREFIX + "[0-9a-f]{64}");

  private final SpecStore specs;
  private final Optional<AccessFile.Oidc> oidc;

  UserSessions(SpecStore specs, AccessFile file) {
    this.specs = specs;
    this.oidc = Optional.ofNullable(file.oidc());
  }

  /** Begins a console session for a token that was pasted in, and returns its value. */
  public String begin(String who, String token, @Nullable Instant tokenExpiry) {
    String value = newValue();
    Instant end = earlier(Instant.now().plus(WITH_A_TOKEN), tokenExpiry);
    var body =
        new SessionRow.Body(
            newSession(who, Client.CONSOLE, end), null, SealedTokens.seal(token, value), false);
    specs.write(catalog -> store(catalog, new SessionRow(value, end, body)));
    return value;
  }

  /** Begins a console session for someone who comes back from the issuer. */
  public String begin(OidcUser user) {
    AccessFile.Oidc settings = oidc.orElseThrow();
    Instant end = Instant.now().plus(settings.sessionTtl());
    Caller caller = user.asCaller(settings, Caller.Via.CONSOLE, end);
    if (caller.grants().isEmpty()) {
      throw Refusal.forbidden(
          "the access file gives no role to the user %s, whose groups are %s"
              .formatted(user.name(), user.groups()));
    }
    UserSession session = newSession(caller.name(), Client.CONSOLE, end);
    return specs.transact(catalog -> admit(catalog, caller, session, user));
  }

  /**
   * Makes the code with which the CLI that sent this challenge claims a session. That one expires
   * with the console's, so nobody stays in for longer without asking the issuer again.
   */
  public String offerToCli(String cookie, String challenge) {
    String code = RandomValues.hex(16);
    specs.write(
        catalog -> {
          lock(catalog);
          SessionRow.Body console = held(catalog, cookie, Client.CONSOLE);
          if (console.user() == null) {
            throw Refusal.conflict(
                "this browser was signed in with a token; open the link that `slipway login` printed");
          }
          UserSession own = console.session();
          var body =
              new SessionRow.Body(
                  newSession(own.who(), Client.CLI, own.expiresAt()), console.user(), null, true);
          Instant end = earlier(Instant.now().plus(CODE_LIFETIME), own.expiresAt());
          store(catalog, new SessionRow(claimOf(code, challenge), end, body));
        });
    return code;
  }

  /** Exchanges a code for a session, once. */
  public CliLogin.LoginToken claim(CliLogin.LoginCode given) {
    String claim = claimOf(given.code(), CliLogin.challengeOf(given.verifier()));
    return specs.transact(
        catalog -> {
          lock(catalog);
          SessionRow row =
              find(catalog, claim)
                  .orElseThrow(
                      () ->
                          Refusal.badRequest(
                              "the code is wrong, used, expired, or of another `slipway login`"));
          delete(catalog, row);
          SessionRow.Body offer = row.read();
          Caller caller = callerOf(offer, Caller.Via.REST);
          return new CliLogin.LoginToken(
              offer.session(),
              admit(catalog, caller, offer.session(), requireNonNull(offer.user())));
        });
  }

  /** Empty if the bearer token does not have the form of a session's value. */
  Optional<Caller> ofCli(String value, Caller.Via via) {
    return VALUE.matcher(value).matches()
        ? Optional.of(callerOf(specs.transact(catalog -> held(catalog, value, Client.CLI)), via))
        : Optional.empty();
  }

  Caller ofConsole(String value, Function<String, Caller> checkToken) {
    SessionRow.Body body = specs.transact(catalog -> held(catalog, value, Client.CONSOLE));
    return body.sealedToken() == null
        ? callerOf(body, Caller.Via.CONSOLE)
        : checkToken.apply(SealedTokens.open(body.sealedToken(), value));
  }

  /** Ends the session of this value, if there is one. */
  public void signOut(String value, Caller.Via via) {
    if (!VALUE.matcher(value).matches()) {
      return;
    }
    specs.accept(
        catalog -> {
          lock(catalog);
          Optional<SessionRow> row = find(catalog, value);
          if (row.isPresent()) {
            catalog.recordRevocation();
            delete(catalog, row.get());
            SessionRow.Body body = row.get().read();
            if (body.user() != null) {
              Caller owner = new Caller(body.session().who(), via, List.of(), null);
              audit(catalog, owner, "signed-out", body.session());
            }
          }
          return row.isPresent();
        });
  }

  /** The sessions of one caller, or of all, oldest first. */
  public List<UserSession> list(@Nullable String who) {
    return sessionsIn(specs.transact(catalog -> select(catalog, who)));
  }

  /** Ends one session of a caller, or all of them with the codes that could become one. */
  public List<UserSession> end(Caller admin, String who, @Nullable String id) {
    return specs.accept(
        catalog -> {
          lock(catalog);
          List<SessionRow> rows =
              select(catalog, who).stream()
                  .filter(row -> id == null || row.read().session().id().equals(id))
                  .toList();
          if (rows.isEmpty()) {
            throw Refusal.notFound(who + " has no session" + (id == null ? "" : " " + id));
          }
          catalog.recordRevocation();
          rows.forEach(row -> delete(catalog, row));
          List<UserSession> ended = sessionsIn(rows);
          ended.forEach(session -> audit(catalog, admin, "ended", session));
          return ended;
        });
  }

  /** For after a restore: the backup may hold sessions that have ended since. */
  public static void endAll(SpecCatalog catalog) {
    catalog.transaction().execute("delete from SessionRow");
  }

  private Caller callerOf(SessionRow.Body body, Caller.Via via) {
    OidcUser user = requireNonNull(body.user());
    return oidc.filter(settings -> OidcUser.sourceOf(settings).equals(user.source()))
        .map(settings -> user.asCaller(settings, via, body.session().expiresAt()))
        .orElseThrow(() -> Refusal.unauthorized("the session is of an earlier OIDC issuer"));
  }

  private static String admit(
      SpecCatalog catalog, Caller caller, UserSession session, OidcUser user) {
    String value = newValue();
    var body = new SessionRow.Body(session, user, null, false);
    store(catalog, new SessionRow(value, session.expiresAt(), body));
    audit(catalog, caller, "signed-in", session);
    return value;
  }

  /** A cookie is not a bearer token, nor the other way round. */
  private static SessionRow.Body held(SpecCatalog catalog, String value, Client client) {
    return find(catalog, value)
        .map(SessionRow::read)
        .filter(body -> !body.unclaimed() && body.session().client() == client)
        .orElseThrow(() -> Refusal.unauthorized("the session has expired, or was ended"));
  }

  private static Optional<SessionRow> find(SpecCatalog catalog, String value) {
    return catalog
        .transaction()
        .find(SessionRow.class, RandomValues.digest(value))
        .filter(row -> Instant.now().isBefore(row.expiresAt));
  }

  /** Those that expire last come first. */
  private static List<SessionRow> select(SpecCatalog catalog, @Nullable String who) {
    String query = "from SessionRow where expiresAt > ?1 %s order by expiresAt desc";
    Instant now = Instant.now();
    return who == null
        ? catalog.transaction().query(query.formatted(""), SessionRow.class, now)
        : catalog.transaction().query(query.formatted("and who = ?2"), SessionRow.class, now, who);
  }

  private static void store(SpecCatalog catalog, SessionRow row) {
    lock(catalog);
    catalog.transaction().execute("delete from SessionRow where expiresAt < ?1", Instant.now());
    select(catalog, row.who).stream()
        .skip(MOST_OF_ONE_CALLER - 1)
        .forEach(surplus -> delete(catalog, surplus));
    catalog.transaction().insert(List.of(row));
  }

  private static void delete(SpecCatalog catalog, SessionRow row) {
    catalog.transaction().execute("delete from SessionRow where digest = ?1", row.digest);
  }

  /** Without it a code could be claimed twice, or while an admin ends its user's sessions. */
  private static void lock(SpecCatalog catalog) {
    catalog.transaction().lock("sessions");
  }

  private static List<UserSession> sessionsIn(List<SessionRow> rows) {
    return rows.stream()
        .map(SessionRow::read)
        .filter(body -> !body.unclaimed())
        .map(SessionRow.Body::session)
        .sorted(Comparator.comparing(UserSession::createdAt))
        .toList();
  }

  /** A session reaches every namespace of its caller, so its entries are in none of them. */
  private static void audit(
      SpecCatalog catalog, Caller caller, String action, UserSession session) {
    String detail =
        "%s, %s until %s"
            .formatted(session.who(), session.client().wireName(), session.expiresAt());
    ResourceKey subject = new ResourceKey("Session", Grant.EVERYWHERE, session.id());
    AuditTrail.record(catalog, caller, List.of(new AuditEvent(action, subject, null, detail)));
  }

  private static UserSession newSession(String who, Client client, Instant end) {
    return new UserSession(
        RandomValues.hex(6),
        who,
        client,
        Instant.now().truncatedTo(ChronoUnit.MILLIS),
        end.truncatedTo(ChronoUnit.MILLIS));
  }

  private static String newValue() {
    return VALUE_PREFIX + RandomValues.hex(32);
  }

  private static String claimOf(String code, String challenge) {
    return code + " " + challenge;
  }

  private static Instant earlier(Instant time, @Nullable Instant other) {
    return other != null && other.isBefore(time) ? other : time;
  }
}
