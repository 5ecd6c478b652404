package dev.slipway.gateway.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.console.SignInLinks;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Json;
import dev.slipway.model.access.CliLogin;
import dev.slipway.model.access.UserSession;
import dev.slipway.model.admission.Page;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.security.SecurityRequirements;
import org.jboss.resteasy.reactive.ResponseHeader;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes of {@code slipway login} and {@code logout}, and those that manage sessions. */
@Path("/api/v1")
public class SessionRoutes {
  private static final String WHO = "The caller, such as user:oncall.";
  private static final int MAX_CODE_BYTES = 1024;

  private final UserSessions sessions;
  private final SignInLinks links;
  private final Callers callers;

  SessionRoutes(UserSessions sessions, SignInLinks links, Callers callers) {
    this.sessions = sessions;
    this.links = links;
    this.callers = callers;
  }

  @GET
  @Path("login")
  @SecurityRequirements
  @Operation(summary = "Tell where a person signs in to get the code for a login")
  public CliLogin.LoginLink startLogin(
      @Parameter(description = "The SHA-256 of a random verifier, in hexadecimal.") @RestQuery
          @Nullable String challenge) {
    return new CliLogin.LoginLink(links.forCli(challenge).toString());
  }

  @POST
  @Path("login")
  @SecurityRequirements
  @Operation(summary = "Exchange a login's code and verifier for the token of a session")
  @ResponseHeader(name = "Cache-Control", value = "no-store")
  public CliLogin.LoginToken finishLogin(
      @Schema(implementation = CliLogin.LoginCode.class) InputStream body) {
    return sessions.claim(read(body));
  }

  /** It needs no role, since someone who has lost theirs may still end their session. */
  @POST
  @Path("logout")
  @Operation(summary = "End the session whose token this is")
  public void logout(@Context RoutingContext request) {
    AuthenticationFilter.bearerToken(request)
        .ifPresent(token -> sessions.signOut(token, Caller.Via.REST));
  }

  @GET
  @Path("sessions")
  @Operation(summary = "List the sessions of the console and the CLI")
  public Page<UserSession> listSessions(
      @Parameter(description = WHO) @RestQuery @Nullable String who) {
    return new Page<>(sessions.list(who == null ? null : checked(who)), null);
  }

  @DELETE
  @Path("sessions")
  @Operation(summary = "End a caller's sessions")
  public Page<UserSession> endSessions(
      @Parameter(description = WHO, required = true) @RestQuery @Nullable String who,
      @Parameter(description = "Only this session.") @RestQuery @Nullable String id) {
    return new Page<>(sessions.end(callers.current(), checked(who), id), null);
  }

  private static String checked(@Nullable String who) {
    if (who == null || !who.matches("root|(user|token):\\P{C}+")) {
      throw Refusal.badRequest("who: must be user:NAME, token:NAMESPACE/NAME or root");
    }
    return who;
  }

  /** Reads a limited number of bytes, since the route needs no token. */
  private static CliLogin.LoginCode read(InputStream body) {
    JsonNode given;
    try {
      List<Document> documents = Documents.read(new String(body.readNBytes(MAX_CODE_BYTES), UTF_8));
      given = documents.size() == 1 ? documents.get(0).content() : Json.object();
    } catch (IOException | UnreadableText e) {
      given = Json.object();
    }
    if (!given.path("code").isTextual() || !given.path("verifier").isTextual()) {
      throw Refusal.badRequest("the body must be one mapping, with code and verifier");
    }
    return new CliLogin.LoginCode(given.get("code").asText(), given.get("verifier").asText());
  }
}
