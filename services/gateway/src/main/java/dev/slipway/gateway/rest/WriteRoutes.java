package dev.slipway.gateway.rest;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.DeleteRequests;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.request.Traced;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.DeleteRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that change something. */
@Path("/api/v1")
@Traced
public class WriteRoutes {
  private static final String DRY_RUN = "Check all, and store nothing.";

  private final RestAdmission admission;
  private final SpecStore specs;
  private final ResourceCache cache;
  private final Callers callers;

  WriteRoutes(RestAdmission admission, SpecStore specs, ResourceCache cache, Callers callers) {
    this.admission = admission;
    this.specs = specs;
    this.cache = cache;
    this.callers = callers;
  }

  @POST
  @Path("apply")
  @RequiresRole(Role.OPERATOR)
  @Operation(summary = "Apply YAML or JSON documents, all or none")
  public Accepted apply(
      @Parameter(description = "For documents that name none.") @RestQuery
          @Nullable String namespace,
      @Parameter(description = DRY_RUN) @RestQuery boolean dryRun,
      @Schema(ref = "Documents") InputStream body) {
    return admission.apply(
        callers.current(), body, requireNonNullElse(namespace, "default"), null, dryRun);
  }

  @PUT
  @Path(ResourcePath.TEMPLATE)
  @RequiresRole(Role.OPERATOR)
  @Operation(
      summary = "Write one resource",
      description = "A stale metadata.resourceVersion gets 409.")
  public Accepted put(
      @BeanParam ResourcePath path,
      @Parameter(description = DRY_RUN) @RestQuery boolean dryRun,
      @Schema(ref = "Manifest") InputStream body) {
    ResourceKey key = path.key();
    return admission.apply(callers.current(), body, key.namespace(), key, dryRun);
  }

  @DELETE
  @Path(ResourcePath.TEMPLATE)
  @RequiresRole(Role.OPERATOR)
  @Operation(summary = "Delete a resource")
  public Accepted delete(
      @BeanParam ResourcePath path,
      @Parameter(description = "Forget it, and leave what it made.") @RestQuery boolean orphan,
      @Parameter(description = "Leave a later resource of the same name alone.") @RestQuery
          @Nullable String uid) {
    DeleteRequest deletion = path.deletion(uid, orphan);
    Channel channel = admission.channel(deletion.namespace());
    return specs.accept(
        catalog -> DeleteRequests.request(catalog, callers.current(), deletion, channel));
  }

  @POST
  @Path(ResourcePath.TEMPLATE + "/actions/{verb}")
  @RequiresRole(Role.OPERATOR)
  @Operation(summary = "Ask for an action, such as sync, regenerate, suspend, approve or rollback")
  public Accepted act(
      @BeanParam ResourcePath path,
      @Parameter(schema = @Schema(ref = "Verb")) @RestPath String verb,
      @Parameter(description = "For approve, the held plan.") @RestQuery @Nullable String digest,
      @Parameter(description = "For sync, the objects, joined by commas.") @RestQuery
          @Nullable String only,
      @Parameter(description = "A revision, a snapshot, a member or a duration.") @RestQuery
          @Nullable String target) {
    Action.Verb asked = ActionRequests.verbNamed(verb);
    List<String> objects = only == null ? List.of() : List.of(only.split(",", -1));
    ActionRequest action = path.action(asked, digest, objects, target);
    return specs.accept(
        catalog -> ActionRequests.request(catalog, callers.current(), cache, action));
  }
}
