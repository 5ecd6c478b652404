package dev.slipway.gateway.console;

import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.console.view.Overview;
import dev.slipway.gateway.console.view.ZoneView;
import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.read.ResourceFilter;
import dev.slipway.gateway.read.ResourceIndex;
import dev.slipway.model.Attention;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.access.Role;
import dev.slipway.model.kinds.Kinds;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.EnumSet;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The console's pages about many resources. */
@Path(BrowserRequests.HOME)
public class ListPageRoutes {
  private final Callers callers;
  private final LivePages pages;
  private final ResourceIndex index;

  ListPageRoutes(Callers callers, LivePages pages, ResourceIndex index) {
    this.callers = callers;
    this.pages = pages;
    this.index = index;
  }

  @GET
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response overview(@RestQuery @Nullable String seen) {
    Namespaces readable = Namespaces.readableBy(callers.current());
    return pages.answer(
        "Overview",
        BrowserRequests.HOME,
        index.version(Kinds.ALL, readable),
        seen,
        frame -> PageTemplates.overview(frame, Overview.of(all(Kinds.ALL, readable))));
  }

  @GET
  @Path("hosts")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response hosts(@RestQuery @Nullable String seen) {
    Namespaces readable = Namespaces.readableBy(callers.current());
    return pages.answer(
        "Hosts",
        BrowserRequests.HOME + "/hosts",
        index.version(List.of(Kinds.HOST), readable),
        seen,
        frame -> PageTemplates.hosts(frame, ZoneView.of(all(List.of(Kinds.HOST), readable))));
  }

  private List<Resource> all(List<Kind<?, ?>> kinds, Namespaces readable) {
    ResourceFilter any = ResourceFilter.of(readable, EnumSet.allOf(Attention.class));
    return kinds.stream()
        .flatMap(kind -> index.search(kind, any, 0, Integer.MAX_VALUE).items().stream())
        .map(IndexedResource::resource)
        .toList();
  }
}
