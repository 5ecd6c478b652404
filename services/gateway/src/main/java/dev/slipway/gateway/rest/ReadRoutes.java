package dev.slipway.gateway.rest;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.Scope;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Page;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.model.kinds.SecretKeyRef;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The routes that read. {@link Watches} takes those with {@code watch=true} before they get here.
 */
@Path("/api/v1")
public class ReadRoutes {
  private static final String ALL = "namespaces/{namespace}/{plural}";
  private static final String ONE = ALL + "/{name}";

  private final ReadModel model;
  private final ResultHistory results;
  private final ManagementCluster management;

  ReadRoutes(ReadModel model, ResultHistory results, ManagementCluster management) {
    this.model = model;
    this.results = results;
    this.management = management;
  }

  @GET
  @Path(ALL)
  @Operation(
      summary = "List resources by name",
      description = "Query: labelSelector, limit, continue, watch (server-sent events).")
  public Response list(String namespace, String plural, UriInfo request) {
    Query query = Query.of(request, "labelSelector", "limit", "continue", "watch");
    Watches.refuseMalformed(query);
    Scope scope = Scope.of(plural, namespace, null, query.text("labelSelector").orElse(null));
    String after =
        query.text("continue").map(name -> Targets.key(plural, namespace, name).name()).orElse("");
    Page<Desired> page = model.page(scope, after, (int) query.number("limit", 500, 5000));
    return Answers.json(
        new Page<>(page.items().stream().map(model::withStatus).toList(), page.next()));
  }

  @GET
  @Path(ONE)
  @Operation(summary = "Read one resource", description = "Query: watch (server-sent events).")
  public Response get(String namespace, String plural, String name, UriInfo request) {
    Watches.refuseMalformed(Query.of(request, "watch"));
    return Answers.json(model.withStatus(model.stored(Targets.key(plural, namespace, name))));
  }

  @GET
  @Path(ONE + "/results")
  @Operation(
      summary = "List a resource's apply results, newest first",
      description = "Query: limit, continue.")
  public Response results(String namespace, String plural, String name, UriInfo request) {
    Query query = Query.of(request, "limit", "continue");
    Desired resource = model.stored(Targets.key(plural, namespace, name));
    return Answers.json(
        results.page(
            resource,
            query.number("continue", Long.MAX_VALUE, Long.MAX_VALUE),
            (int) query.number("limit", 20, 1000)));
  }

  @GET
  @Path(ONE + "/kubeconfig")
  @Operation(summary = "Get a Cluster's admin kubeconfig")
  public Response kubeconfig(String namespace, String plural, String name) {
    return credential(
        Targets.key(plural, namespace, name),
        "kubeconfig",
        ClusterStatus::kubeconfigRef,
        ClusterStatus.KUBECONFIG_KEY);
  }

  @GET
  @Path(ONE + "/talosconfig")
  @Operation(summary = "Get a Cluster's admin talosconfig")
  public Response talosconfig(String namespace, String plural, String name) {
    return credential(
        Targets.key(plural, namespace, name),
        "talosconfig",
        ClusterStatus::talosconfigRef,
        ClusterStatus.TALOSCONFIG_KEY);
  }

  private Response credential(
      ResourceKey key,
      String what,
      Function<ClusterStatus, @Nullable ObjectRef> reference,
      String secretKey) {
    if (!key.kind().equals(Kinds.CLUSTER.name())) {
      throw Refusal.notFound("only a Cluster has a " + what);
    }
    Status status = model.withStatus(model.stored(key)).status();
    ObjectRef secret = reference.apply(Kinds.CLUSTER.readDetails(status));
    if (secret == null) {
      String waiting =
          status.condition(Condition.READY).map(Condition::message).orElse(status.phase());
      throw Refusal.conflict("Cluster " + key.name() + " has no " + what + " yet: " + waiting);
    }
    String file =
        management
            .secretValue(key.namespace(), new SecretKeyRef(secret.name(), secretKey))
            .orElseThrow(
                () ->
                    Refusal.conflict(
                        "the Secret " + secret.name() + " is missing from the management cluster"));
    return Response.ok(file, MediaType.TEXT_PLAIN_TYPE.withCharset("UTF-8"))
        .header("Cache-Control", "no-store")
        .build();
  }
}
