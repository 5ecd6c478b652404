package dev.slipway.gateway.console;

import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.console.view.ListPage;
import dev.slipway.gateway.console.view.ListQuery;
import dev.slipway.gateway.console.view.Overview;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.read.ResourceIndex;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.model.access.Role;
import dev.slipway.model.kinds.Kinds;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The console's pages about many resources. A poll that finds no change reads no resource. */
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
    VisibleResources visible = visible();
    return pages.answer(
        "Overview",
        BrowserRequests.HOME,
        index.version(Kinds.ALL, visible.namespaces()),
        seen,
        frame -> PageTemplates.overview(frame, Overview.of(visible)));
  }

  @GET
  @Path("{plural}")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response list(String plural, UriInfo uri, @RestQuery @Nullable String seen) {
    ListQuery query = ListQuery.of(ResourceNames.kind(plural), uri.getQueryParameters()::getFirst);
    VisibleResources visible = visible();
    return pages.answer(
        query.title(),
        query.href(),
        index.version(List.of(query.kind()), visible.namespaces()),
        seen,
        frame -> PageTemplates.list(frame, ListPage.of(query, visible)));
  }

  private VisibleResources visible() {
    return new VisibleResources(index, Namespaces.readableBy(callers.current()));
  }
}
