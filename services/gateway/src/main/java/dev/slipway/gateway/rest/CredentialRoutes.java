package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.secrets.ClusterCredentials;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.KubeconfigRole;
import dev.slipway.model.access.Role;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Comparator;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that hand out a Cluster's credentials. */
@Path("/api/v1")
@APIResponse(
    responseCode = "200",
    description = "OK",
    content =
        @Content(mediaType = MediaType.TEXT_PLAIN, schema = @Schema(type = SchemaType.STRING)))
public class CredentialRoutes {
  private static final String TTL = "How long it is valid.";
  private static final String ROLE =
      "view, edit or admin. Left out, the highest that the caller's role allows.";
  private static final Duration DEFAULT_TTL = Duration.ofHours(1);

  private final ClusterCredentials credentials;
  private final Callers callers;
  private final Duration maxTtl;

  CredentialRoutes(ClusterCredentials credentials, Callers callers, GatewayConfig config) {
    this.credentials = credentials;
    this.callers = callers;
    this.maxTtl = config.credentialsMaxTtl();
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/kubeconfig")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Issue a short-lived kubeconfig of a Cluster")
  public Response kubeconfig(
      @BeanParam ResourcePath path,
      @Parameter(description = TTL, schema = @Schema(ref = "Duration")) @RestQuery
          @Nullable String ttl,
      @Parameter(description = ROLE) @RestQuery @Nullable String role) {
    Caller caller = callers.current();
    ResourceKey key = path.key();
    KubeconfigRole chosen = role == null ? highestOf(caller, key.namespace()) : roleNamed(role);
    return text(credentials.kubeconfig(key, caller, chosen, lifetime(ttl)));
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/talosconfig")
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "Issue a short-lived talosconfig of a Cluster")
  public Response talosconfig(
      @BeanParam ResourcePath path,
      @Parameter(description = TTL, schema = @Schema(ref = "Duration")) @RestQuery
          @Nullable String ttl) {
    return text(credentials.talosconfig(path.key(), callers.current(), lifetime(ttl)));
  }

  private static KubeconfigRole highestOf(Caller caller, String namespace) {
    return Stream.of(KubeconfigRole.values())
        .filter(role -> caller.has(role.needs(), namespace))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static KubeconfigRole roleNamed(String name) {
    return Stream.of(KubeconfigRole.values())
        .filter(role -> role.wireName().equals(name))
        .findFirst()
        .orElseThrow(() -> Refusal.badRequest("role: must be one of view, edit, admin"));
  }

  private Duration lifetime(@Nullable String ttl) {
    return QueryParameters.duration("ttl", ttl, DEFAULT_TTL, maxTtl);
  }

  private static Response text(String file) {
    return Response.ok(file, MediaType.TEXT_PLAIN_TYPE.withCharset("UTF-8"))
        .header("Cache-Control", "no-store")
        .build();
  }
}
