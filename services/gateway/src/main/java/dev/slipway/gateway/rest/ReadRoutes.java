package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.pools.TargetPools;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.ReadScope;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Page;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that read. {@link WatchRoutes} intercepts requests with {@code watch=true}. */
@Path("/api/v1")
public class ReadRoutes {

  private static final String WATCH = "Stream changes as server-sent events.";
  private static final String SELECTOR = "Terms joined by commas, such as a=b,!c.";
  private static final String NOT_READY =
      "Only what needs attention: not Ready, held or suspended.";
  private static final int PAGE_SIZE = 500;
  private static final int LARGEST_PAGE = 5000;

  private final Callers callers;
  private final ReadModel model;
  private final ResultHistory results;

  ReadRoutes(Callers callers, ReadModel model, ResultHistory results) {
    this.callers = callers;
    this.model = model;
    this.results = results;
  }

  @GET
  @Path("namespaces/{namespace}/{plural}")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List resources by name")
  @APIResponse(
      responseCode = "200",
      description = "OK",
      content =
          @Content(mediaType = MediaType.SERVER_SENT_EVENTS, schema = @Schema(ref = "WatchStream")))
  public Page<Resource> list(
      @RestPath String namespace,
      @Parameter(schema = @Schema(ref = "Plural")) @RestPath String plural,
      @Parameter(description = SELECTOR) @RestQuery @Nullable String labelSelector,
      @Parameter(description = NOT_READY) @RestQuery boolean notReady,
      @BeanParam PageQuery paging,
      @Parameter(description = WATCH) @RestQuery boolean watch) {
    ReadScope scope = ReadScope.of(plural, namespace, null, labelSelector, notReady);
    refuseWatch(watch);
    ResourceKey after =
        paging.cursor == null ? scope.start() : ResourceNames.key(plural, namespace, paging.cursor);
    return model.page(scope, after, paging.size(PAGE_SIZE, LARGEST_PAGE), ResourceKey::name);
  }

  @GET
  @Path("{plural}")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List resources in every namespace that the caller may read")
  @APIResponse(
      responseCode = "200",
      description = "OK",
      content =
          @Content(mediaType = MediaType.SERVER_SENT_EVENTS, schema = @Schema(ref = "WatchStream")))
  public Page<Resource> listAcrossNamespaces(
      @Parameter(schema = @Schema(ref = "Plural")) @RestPath String plural,
      @Parameter(description = SELECTOR) @RestQuery @Nullable String labelSelector,
      @Parameter(description = NOT_READY) @RestQuery boolean notReady,
      @BeanParam PageQuery paging,
      @Parameter(description = WATCH) @RestQuery boolean watch) {
    ReadScope scope = ReadScope.across(plural, callers.current(), labelSelector, notReady);
    refuseWatch(watch);
    return model.page(
        scope,
        paging.cursor == null ? scope.start() : keyIn(paging.cursor, plural),
        paging.size(PAGE_SIZE, LARGEST_PAGE),
        last -> last.namespace() + "/" + last.name());
  }

  @GET
  @Path(ResourcePath.TEMPLATE)
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Read one resource")
  @APIResponse(
      responseCode = "200",
      description = "OK",
      content =
          @Content(mediaType = MediaType.SERVER_SENT_EVENTS, schema = @Schema(ref = "WatchStream")))
  public Resource get(
      @BeanParam ResourcePath path, @Parameter(description = WATCH) @RestQuery boolean watch) {
    ResourceKey key = path.key();
    refuseWatch(watch);
    return model.withStatus(model.stored(key));
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/results")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List a resource's apply results, newest first")
  public Page<ApplyResult> results(@BeanParam ResourcePath path, @BeanParam PageQuery paging) {
    return results.page(model.stored(path.key()), paging.belowSequence(), paging.size(20, 1000));
  }

  /** An unknown name gets an empty list: on an error, Prometheus would keep the targets it had. */
  @GET
  @Path("namespaces/{namespace}/targetpools/{name}")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List a target pool's healthy members, for Prometheus' HTTP discovery")
  public List<TargetPools.Group> targetPool(
      String namespace,
      String name,
      @Parameter(description = "One of the pools' namedPorts.") @RestQuery @Nullable String port) {
    List<Resource> machines =
        model.all(Kinds.MACHINE, namespace).stream().map(model::withStatus).toList();
    return TargetPools.of(name, machines, model.all(Kinds.MACHINE_POOL, namespace), port);
  }

  private static ResourceKey keyIn(String cursor, String plural) {
    String[] parts = cursor.split("/", -1);
    if (parts.length != 2) {
      throw Refusal.badRequest("continue: must be as the page before gave it");
    }
    return ResourceNames.key(plural, parts[0], parts[1]);
  }

  /** A watch gets this far only with another method, such as HEAD. */
  private static void refuseWatch(boolean watch) {
    if (watch) {
      throw Refusal.badRequest("watch: goes only with GET");
    }
  }
}
