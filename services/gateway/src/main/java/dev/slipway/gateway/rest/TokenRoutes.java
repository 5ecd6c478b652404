package dev.slipway.gateway.rest;

import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Needs;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.identity.NamedTokens;
import dev.slipway.model.Field;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.access.TokenRequest;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.yaml.Document;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The routes of named tokens, and the one that tells whose a token is. */
@Path("/api/v1")
public class TokenRoutes {
  private static final String ALL = "namespaces/{namespace}/tokens";

  private final NamedTokens tokens;
  private final RestAdmission admission;
  private final Callers callers;

  TokenRoutes(NamedTokens tokens, RestAdmission admission, Callers callers) {
    this.tokens = tokens;
    this.admission = admission;
    this.callers = callers;
  }

  @GET
  @Path("whoami")
  @Needs(Role.VIEWER)
  @Operation(summary = "Tell whose the token is, and its roles")
  public Response whoami(UriInfo request) {
    Query.of(request);
    return Answers.json(callers.current());
  }

  @POST
  @Path(ALL)
  @Needs(Role.ADMIN)
  @Operation(
      summary = "Make a named token, whose value only this answer holds",
      description = "Body: name, role; optionally alsoIn, ttl.")
  public Response createToken(String namespace, UriInfo request, InputStream body) {
    Query.of(request);
    TokenRequest wanted = read(admission.read(body));
    return Response.fromResponse(
            Answers.json(tokens.create(callers.current(), Targets.namespace(namespace), wanted)))
        .header("Cache-Control", "no-store")
        .build();
  }

  @GET
  @Path(ALL)
  @Needs(Role.ADMIN)
  @Operation(summary = "List a namespace's named tokens")
  public Response listTokens(String namespace, UriInfo request) {
    Query.of(request);
    return Answers.json(new Page<>(tokens.list(Targets.namespace(namespace)), null));
  }

  @GET
  @Path("tokens")
  @Operation(summary = "List the named tokens of every namespace")
  public Response listAllTokens(UriInfo request) {
    Query.of(request);
    return Answers.json(new Page<>(tokens.list(Grant.EVERYWHERE), null));
  }

  @DELETE
  @Path(ALL + "/{name}")
  @Needs(Role.ADMIN)
  @Operation(summary = "Revoke a named token")
  public Response revokeToken(String namespace, String name, UriInfo request) {
    Query.of(request);
    return Answers.json(tokens.revoke(callers.current(), Targets.namespace(namespace), name));
  }

  @POST
  @Path(ALL + "/{name}/resume")
  @Needs(Role.ADMIN)
  @Operation(summary = "Let a named token work again that a restore has suspended")
  public Response resumeToken(String namespace, String name, UriInfo request) {
    Query.of(request);
    return Answers.json(tokens.resume(callers.current(), Targets.namespace(namespace), name));
  }

  private static TokenRequest read(List<Document> documents) {
    if (documents.size() != 1) {
      throw Refusal.badRequest("the body must be one mapping, with name and role");
    }
    Field root = Field.root();
    Optional<TokenRequest> request =
        StructureCheck.bind(documents.get(0).content(), TokenRequest.class, root);
    request.ifPresent(given -> given.check(root));
    Refusal.ifAny(new ValidDocument.Origin(0, documents.get(0)).violations(root));
    return request.orElseThrow();
  }
}
