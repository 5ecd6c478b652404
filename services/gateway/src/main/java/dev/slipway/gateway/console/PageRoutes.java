package dev.slipway.gateway.console;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.console.view.PageLinks;
import dev.slipway.gateway.console.view.ResourceReference;
import dev.slipway.gateway.console.view.ResourceSummary;
import dev.slipway.gateway.console.view.ResourceView;
import dev.slipway.gateway.console.view.SyncDiffView;
import dev.slipway.gateway.diff.DiffService;
import dev.slipway.gateway.diff.ObjectReports;
import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.read.ResourceIndex;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.gateway.request.Traced;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Digests;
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

/**
 * The page of each resource, and its actions. {@code seen} is the page version that the browser
 * has.
 */
@Path(BrowserRequests.HOME)
public class PageRoutes {
  private static final int RESULTS_SHOWN = 10;
  private static final Duration DIFF_TIMEOUT = Duration.ofSeconds(60);

  private final Callers callers;
  private final LivePages pages;
  private final ResourceIndex index;
  private final ResourceCache cache;
  private final ObjectReports objects;
  private final ResultHistory results;
  private final DiffService diffs;
  private final SpecStore specs;

  PageRoutes(
      Callers callers,
      LivePages pages,
      ResourceIndex index,
      ResourceCache cache,
      ObjectReports objects,
      ResultHistory results,
      DiffService diffs,
      SpecStore specs) {
    this.callers = callers;
    this.pages = pages;
    this.index = index;
    this.cache = cache;
    this.objects = objects;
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
    VisibleResources visible = visible();
    IndexedResource item = visible.find(key).orElseThrow(() -> Refusal.notFound(key));
    PageLinks links = linksOf(key);
    List<ResourceReference> references =
        ResourceReference.allOf(item.resource(), item.cluster(), links);
    String version = Digests.of(List.of(item.version(), index.familyVersion(key), references));
    return pages.answer(
        key.kind() + " " + key.name(),
        ResourceSummary.hrefOf(key),
        version,
        seen,
        frame ->
            PageTemplates.resource(
                frame,
                ResourceView.of(
                    item,
                    index.family(key, visible.namespaces()).stream()
                        .map(IndexedResource::resource)
                        .toList(),
                    links,
                    references,
                    results.page(item.desired(), Long.MAX_VALUE, RESULTS_SHOWN).items(),
                    callers.current().has(Role.OPERATOR, key.namespace()))));
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/objects")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response objects(@BeanParam ResourcePath path) {
    return HtmlResponses.of(PageTemplates.objects(objects.of(path.key()), linksOf(path.key())));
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
      @BeanParam ResourcePath path,
      String verb,
      @RestQuery @Nullable String digest,
      @RestQuery @Nullable String target) {
    ActionRequest action = path.action(ActionRequests.verbNamed(verb), digest, List.of(), target);
    Caller caller = callers.current();
    specs.accept(catalog -> ActionRequests.request(catalog, caller, cache, action));
    return Response.ok().build();
  }

  private VisibleResources visible() {
    return new VisibleResources(index, Namespaces.readableBy(callers.current()));
  }

  private PageLinks linksOf(ResourceKey page) {
    return new PageLinks(page, visible());
  }
}
