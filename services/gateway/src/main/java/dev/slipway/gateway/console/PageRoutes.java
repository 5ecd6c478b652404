package dev.slipway.gateway.console;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.console.view.ResourceSummary;
import dev.slipway.gateway.console.view.ResourceView;
import dev.slipway.gateway.console.view.SyncDiffView;
import dev.slipway.gateway.diff.DiffService;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.ResourceIndex;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.request.Traced;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.preview.Diff;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The console's pages and actions. {@code seen} is the page version that the browser has. */
@Path(BrowserRequests.HOME)
public class PageRoutes {
  private static final int RESULTS_SHOWN = 10;
  private static final Duration DIFF_TIMEOUT = Duration.ofSeconds(60);

  private final Callers callers;
  private final LivePages pages;
  private final ResourceIndex index;
  private final ResourceCache cache;
  private final ReadModel model;
  private final ResultHistory results;
  private final DiffService diffs;
  private final SpecStore specs;

  PageRoutes(
      Callers callers,
      LivePages pages,
      ResourceIndex index,
      ResourceCache cache,
      ReadModel model,
      ResultHistory results,
      DiffService diffs,
      SpecStore specs) {
    this.callers = callers;
    this.pages = pages;
    this.index = index;
    this.cache = cache;
    this.model = model;
    this.results = results;
    this.diffs = diffs;
    this.specs = specs;
  }

  @GET
  @Path(ResourcePath.TEMPLATE)
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response resource(@BeanParam ResourcePath path, @RestQuery @Nullable String seen) {
    ResourceKey key = path.key();
    PageResources related =
        PageResources.of(index.family(key, Namespaces.readableBy(callers.current())));
    return pages.answer(
        key.kind() + " " + key.name(),
        ResourceSummary.hrefOf(key),
        related.version(),
        seen,
        frame -> PageTemplates.resource(frame, view(shown(key).desired(), related)));
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/diff")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response diff(@BeanParam ResourcePath path) {
    Diff diff = diffs.ofStored(path.key(), DIFF_TIMEOUT);
    return HtmlResponses.of(
        PageTemplates.diff(SyncDiffView.of(diff.items().get(0), Instant.now())));
  }

  /** The response is empty: the page shows the request and its outcome at its next refresh. */
  @POST
  @Traced
  @Path(ResourcePath.TEMPLATE + "/actions/{verb}")
  @RequiresRole(Role.OPERATOR)
  @Operation(hidden = true)
  public Response act(
      @BeanParam ResourcePath path, String verb, @RestQuery @Nullable String digest) {
    ActionRequest action = path.action(ActionRequests.verbNamed(verb), digest, List.of(), null);
    Caller caller = callers.current();
    specs.accept(catalog -> ActionRequests.request(catalog, caller, cache, action));
    return Response.ok().build();
  }

  private ParsedDesired shown(ResourceKey key) {
    return cache.desired().get(key).orElseThrow(() -> Refusal.notFound(key));
  }

  private ResourceView view(Desired desired, PageResources related) {
    return ResourceView.of(
        desired,
        model.withStatus(desired),
        related.resources(),
        results.page(desired, Long.MAX_VALUE, RESULTS_SHOWN).items(),
        callers.current().has(Role.OPERATOR, desired.metadata().namespace()));
  }
}
