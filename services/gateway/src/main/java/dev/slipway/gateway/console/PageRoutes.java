package dev.slipway.gateway.console;

import dev.slipway.common.startup.ServiceStarter;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Needs;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.ApplyPlan;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.console.view.Differences;
import dev.slipway.gateway.console.view.Fleet;
import dev.slipway.gateway.console.view.Frame;
import dev.slipway.gateway.console.view.Item;
import dev.slipway.gateway.console.view.Profile;
import dev.slipway.gateway.console.view.Zone;
import dev.slipway.gateway.diff.Differ;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.rest.Callers;
import dev.slipway.gateway.rest.Traced;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.kinds.Kinds;
import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The pages, and what their buttons do. {@code seen} is the version that the browser shows. */
@Path(Browser.HOME)
public class PageRoutes {
  private static final String ONE = "namespaces/{namespace}/{plural}/{name}";
  private static final int RESULTS_SHOWN = 10;
  private static final Duration DIFF_PATIENCE = Duration.ofSeconds(60);

  private final Callers callers;
  private final ServiceStarter chassis;
  private final ResourceCache tables;
  private final ReadModel model;
  private final ResultHistory results;
  private final Differ differ;
  private final SpecStore specs;

  PageRoutes(
      Callers callers,
      ServiceStarter chassis,
      ResourceCache tables,
      ReadModel model,
      ResultHistory results,
      Differ differ,
      SpecStore specs) {
    this.callers = callers;
    this.chassis = chassis;
    this.tables = tables;
    this.model = model;
    this.results = results;
    this.differ = differ;
    this.specs = specs;
  }

  @GET
  @Needs(Role.VIEWER)
  @Operation(hidden = true)
  public Response fleet(@RestQuery @Nullable String seen) {
    Caller caller = callers.current();
    Sight sight = Sight.of(tables, wanted -> mayRead(caller, wanted));
    return page(
        "Fleet",
        Browser.HOME,
        sight,
        seen,
        frame -> Pages.fleet(frame, Fleet.of(sight.resources())));
  }

  @GET
  @Path("hosts")
  @Needs(Role.VIEWER)
  @Operation(hidden = true)
  public Response hosts(@RestQuery @Nullable String seen) {
    Caller caller = callers.current();
    Sight sight =
        Sight.of(
            tables,
            wanted -> wanted.desired().kind().equals(Kinds.HOST.name()) && mayRead(caller, wanted));
    return page(
        "Hosts",
        Browser.HOME + "/hosts",
        sight,
        seen,
        frame -> Pages.hosts(frame, Zone.of(sight.resources())));
  }

  @GET
  @Path(ONE)
  @Needs(Role.VIEWER)
  @Operation(hidden = true)
  public Response resource(
      String namespace, String plural, String name, @RestQuery @Nullable String seen) {
    ResourceKey key = Targets.key(plural, namespace, name);
    Optional<ClusterId> cluster = shown(key).cluster();
    Sight family =
        Sight.of(
            tables,
            other ->
                other.desired().key().equals(key)
                    || (cluster.isPresent() && other.cluster().equals(cluster)));
    return page(
        key.kind() + " " + key.name(),
        Item.hrefOf(key),
        family,
        seen,
        frame -> Pages.resource(frame, profile(shown(key).desired(), family)));
  }

  @GET
  @Path(ONE + "/diff")
  @Needs(Role.VIEWER)
  @Operation(hidden = true)
  public Response diff(String namespace, String plural, String name) {
    ApplyPlan.Step asItIs =
        new ApplyPlan.Step(
            model.stored(Targets.key(plural, namespace, name)), Accepted.Effect.UNCHANGED);
    return Html.of(
        Pages.diff(
            Differences.of(
                differ.of(List.of(asItIs), DIFF_PATIENCE, /* live= */ false).items().get(0),
                Instant.now())));
  }

  /** The page tells of the request and of its answer, so there is nothing to send back. */
  @POST
  @Traced
  @Path(ONE + "/actions/{verb}")
  @Needs(Role.OPERATOR)
  @Operation(hidden = true)
  public Response act(
      String namespace,
      String plural,
      String name,
      String verb,
      @RestQuery @Nullable String digest) {
    Action.Verb asked =
        Action.Verb.named(verb).orElseThrow(() -> Refusal.notFound("there is no such action"));
    ActionRequest action =
        new ActionRequest(plural, namespace, name, asked, digest, List.of(), null);
    Caller caller = callers.current();
    specs.accept(catalog -> ActionRequests.request(catalog, caller, tables, action));
    return Response.ok().build();
  }

  private ParsedDesired shown(ResourceKey key) {
    return tables.desired().get(key).orElseThrow(() -> Refusal.notFound(key));
  }

  private Profile profile(Desired desired, Sight family) {
    return Profile.of(
        desired,
        model.withStatus(desired),
        family.resources(),
        results.page(desired, Long.MAX_VALUE, RESULTS_SHOWN).items(),
        callers.current().has(Role.OPERATOR, desired.metadata().namespace()));
  }

  private Response page(
      String title,
      String path,
      Sight sight,
      @Nullable String seen,
      Function<Frame, TemplateInstance> render) {
    Optional<String> trouble = chassis.troubles().getOrDefault("gateway", Optional.empty());
    String version = Digests.of(List.of(sight.version(), trouble.orElse(""))).substring(0, 16);
    return version.equals(seen)
        ? Response.noContent().build()
        : Html.of(
            render.apply(
                new Frame(title, path, callers.current().name(), version, trouble.orElse(null))));
  }

  private static boolean mayRead(Caller caller, ParsedDesired wanted) {
    return caller.has(Role.VIEWER, wanted.desired().metadata().namespace());
  }
}
