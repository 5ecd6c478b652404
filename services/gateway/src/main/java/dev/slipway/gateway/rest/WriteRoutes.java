package dev.slipway.gateway.rest;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Needs;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.Deletions;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.DeleteRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The routes that change something. */
@Path("/api/v1")
@Traced
public class WriteRoutes {
  private static final String ONE = "namespaces/{namespace}/{plural}/{name}";

  private final RestAdmission admission;
  private final SpecStore specs;
  private final ResourceCache tables;
  private final Callers callers;

  WriteRoutes(RestAdmission admission, SpecStore specs, ResourceCache tables, Callers callers) {
    this.admission = admission;
    this.specs = specs;
    this.tables = tables;
    this.callers = callers;
  }

  @POST
  @Path("apply")
  @Needs(Role.OPERATOR)
  @Operation(
      summary = "Apply YAML or JSON documents, all or none",
      description = "Query: namespace (for documents that name none), dryRun.")
  public Response apply(UriInfo request, InputStream body) {
    Query query = Query.of(request, "namespace", "dryRun");
    return Answers.json(
        admission.apply(
            callers.current(),
            body,
            query.text("namespace").orElse("default"),
            null,
            query.flag("dryRun")));
  }

  @PUT
  @Path(ONE)
  @Needs(Role.OPERATOR)
  @Operation(
      summary = "Write one resource",
      description = "A stale metadata.resourceVersion gets 409. Query: dryRun.")
  public Response put(
      String namespace, String plural, String name, UriInfo request, InputStream body) {
    return Answers.json(
        admission.apply(
            callers.current(),
            body,
            namespace,
            Targets.key(plural, namespace, name),
            Query.of(request, "dryRun").flag("dryRun")));
  }

  @DELETE
  @Path(ONE)
  @Needs(Role.OPERATOR)
  @Operation(
      summary = "Delete a resource",
      description =
          "Query: orphan (forget it, and leave what it made), uid (only if it is this one).")
  public Response delete(String namespace, String plural, String name, UriInfo request) {
    Query query = Query.of(request, "orphan", "uid");
    DeleteRequest deletion =
        new DeleteRequest(
            plural, namespace, name, query.text("uid").orElse(null), query.flag("orphan"));
    return Answers.json(
        specs.accept(
            catalog ->
                Deletions.request(
                    catalog, callers.current(), deletion, admission.door(namespace))));
  }

  @POST
  @Path(ONE + "/actions/{verb}")
  @Needs(Role.OPERATOR)
  @Operation(
      summary = "Ask for an action, such as sync, regenerate, suspend, approve or rollback",
      description =
          "Query: digest (approve), only (sync), target (rollback, restore, restart, replace).")
  public Response act(String namespace, String plural, String name, String verb, UriInfo request) {
    List<String> verbs = Arrays.stream(Action.Verb.values()).map(Action.Verb::wireName).toList();
    Action.Verb asked =
        Action.Verb.named(verb)
            .orElseThrow(
                () ->
                    Refusal.notFound(
                        "there is no such action; " + Suggestions.nearest(verb, verbs)));
    Query query = Query.of(request, "digest", "only", "target");
    List<String> only =
        query.text("only").map(names -> List.of(names.split(",", -1))).orElse(List.of());
    ActionRequest action =
        new ActionRequest(
            plural,
            namespace,
            name,
            asked,
            query.text("digest").orElse(null),
            only,
            query.text("target").orElse(null));
    return Answers.json(
        specs.accept(
            catalog -> ActionRequests.request(catalog, callers.current(), tables, action)));
  }
}
