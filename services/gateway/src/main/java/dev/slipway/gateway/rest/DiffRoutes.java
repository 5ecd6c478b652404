package dev.slipway.gateway.rest;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.admission.ApplyRequests;
import dev.slipway.gateway.admission.DeleteRequests;
import dev.slipway.gateway.diff.DiffService;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.secrets.SecretWriter;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.preview.Diff;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that tell what would change. They store nothing. */
@Path("/api/v1")
public class DiffRoutes {
  private static final String TIMEOUT = "How long the owners have to answer.";
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration MAX_TIMEOUT = Duration.ofSeconds(100);

  private final RestAdmission admission;
  private final SpecStore specs;

  private final DiffService diffs;
  private final Callers callers;

  DiffRoutes(RestAdmission admission, SpecStore specs, DiffService diffs, Callers callers) {

    this.admission = admission;
    this.specs = specs;

    this.diffs = diffs;
    this.callers = callers;
  }

  @POST
  @Path("diff")
  @RequiresRole(Role.OPERATOR)
  @Operation(summary = "Tell what applying these documents would change")
  public Diff diffDocuments(
      @Parameter(description = "For documents that name none.") @RestQuery
          @Nullable String namespace,
      @Parameter(description = TIMEOUT, schema = @Schema(ref = "Duration")) @RestQuery
          @Nullable String timeout,
      @Parameter(description = "Also try each PromotionPolicy's queries.") @RestQuery boolean live,
      @Schema(ref = "Documents") InputStream body) {
    Duration limit = timeLimit(timeout);
    Caller caller = callers.current();
    RestAdmission.Prepared prepared =
        admission.prepare(caller, body, requireNonNullElse(namespace, "default"));
    Diff resources =
        diffs.of(
            specs
                .transact(catalog -> ApplyRequests.plan(catalog, caller, prepared.manifests()))
                .steps(),
            limit,
            live);
    List<Diff.Item> items = new ArrayList<>();
    for (SecretWriter.Pending secret : prepared.secrets()) {
      ResourceKey key = secret.given().key();
      items.add(
          new Diff.Item(
              "Secret", key.namespace(), key.name(), secret.effect(), List.of(), List.of(), null));
    }
    items.addAll(resources.items());
    return new Diff(items);
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/diff")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Tell what its owner would change now, or what deleting it would")
  public Diff diffResource(
      @BeanParam ResourcePath path,
      @Parameter(description = "Tell what deleting it would change.") @RestQuery boolean delete,
      @Parameter(description = TIMEOUT, schema = @Schema(ref = "Duration")) @RestQuery
          @Nullable String timeout) {
    Duration limit = timeLimit(timeout);
    if (!delete) {
      return diffs.ofStored(path.key(), limit);
    }
    DeleteRequest deletion = path.deletion(null, false);
    Channel channel = admission.channel(deletion.namespace());
    return diffs.of(
        specs.transact(catalog -> DeleteRequests.plan(catalog, deletion, channel)),
        limit,
        /* live= */ false);
  }

  private static Duration timeLimit(@Nullable String timeout) {
    return QueryParameters.duration("timeout", timeout, DEFAULT_TIMEOUT, MAX_TIMEOUT);
  }
}
