package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.identity.NamedTokens;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.model.Field;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.NamedToken;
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
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jboss.resteasy.reactive.ResponseHeader;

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
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Tell whose the token is, and its roles")
  public Caller whoami() {
    return callers.current();
  }

  @POST
  @Path(ALL)
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "Make a named token, whose value only this answer holds")
  @ResponseHeader(name = "Cache-Control", value = "no-store")
  public NamedToken.Issued createToken(
      String namespace, @Schema(implementation = TokenRequest.class) InputStream body) {
    TokenRequest request = read(admission.read(body));
    return tokens.create(callers.current(), ResourceNames.namespace(namespace), request);
  }

  @GET
  @Path(ALL)
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "List a namespace's named tokens")
  public Page<NamedToken> listTokens(String namespace) {
    return new Page<>(tokens.list(ResourceNames.namespace(namespace)), null);
  }

  @GET
  @Path("tokens")
  @Operation(summary = "List the named tokens of every namespace")
  public Page<NamedToken> listAllTokens() {
    return new Page<>(tokens.list(Grant.EVERYWHERE), null);
  }

  @DELETE
  @Path(ALL + "/{name}")
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "Revoke a named token")
  public NamedToken revokeToken(String namespace, String name) {
    return tokens.revoke(callers.current(), ResourceNames.namespace(namespace), name);
  }

  @POST
  @Path(ALL + "/{name}/resume")
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "Let a named token work again that a restore has suspended")
  public NamedToken resumeToken(String namespace, String name) {
    return tokens.resume(callers.current(), ResourceNames.namespace(namespace), name);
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
