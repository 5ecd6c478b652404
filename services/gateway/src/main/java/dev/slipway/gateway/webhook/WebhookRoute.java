package dev.slipway.gateway.webhook;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.Scope;
import dev.slipway.gateway.rest.Traced;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Takes deliveries for one namespace. Their signature stands in for the bearer token. */
@Path("/api/v1/webhooks/{namespace}")
public class WebhookRoute {
  private static final SecretKeyRef SECRET = new SecretKeyRef("git-webhook", "secret");
  private static final int SHORTEST_SECRET = 16;

  private final ManagementCluster management;
  private final ReadModel resources;
  private final SpecStore specs;
  private final ResourceCache tables;
  private final InputLimits limits;

  WebhookRoute(
      ManagementCluster management,
      ReadModel resources,
      SpecStore specs,
      ResourceCache tables,
      GatewayConfig config) {
    this.management = management;
    this.resources = resources;
    this.specs = specs;
    this.tables = tables;
    this.limits = config.limits();
  }

  @POST
  @Traced
  @Operation(
      summary =
          "Take a push from GitHub, GitLab or Gitea, and sync the Applications that follow it",
      description = "Signed with the key secret of the namespace's Secret git-webhook.")
  public Response deliver(String namespace, HttpHeaders headers, InputStream stream) {
    Signature signature =
        Signature.in(headers::getHeaderString).orElseThrow(WebhookRoute::unsigned);
    String secret = secretOf(Targets.namespace(namespace)).orElseThrow(WebhookRoute::unsigned);
    byte[] body = read(stream);
    if (!signature.fits(secret, body)) {
      throw unsigned();
    }
    List<Accepted.Item> asked =
        Push.read(body, limits).map(push -> sync(namespace, push)).orElse(List.of());
    return Response.ok(Json.text(new Accepted(asked, false)), MediaType.APPLICATION_JSON).build();
  }

  private List<Accepted.Item> sync(String namespace, Push push) {
    List<ResourceKey> concerned =
        resources.all(Scope.of(Kinds.APPLICATION.name(), namespace, null, null)).stream()
            .filter(application -> !application.suspended() && !application.metadata().deleting())
            .filter(application -> follows(application, push))
            .map(Desired::key)
            .toList();
    return specs.transact(
        catalog -> concerned.stream().flatMap(key -> askForSync(catalog, key)).toList());
  }

  private Stream<Accepted.Item> askForSync(Catalog catalog, ResourceKey key) {
    ActionRequest sync =
        new ActionRequest(
            key.kind(), key.namespace(), key.name(), Action.Verb.SYNC, null, List.of(), null);
    Caller caller =
        Caller.of(
            "secret:" + key.namespace() + "/" + SECRET.name(),
            Caller.Via.WEBHOOK,
            Grant.of(Role.OPERATOR, key.namespace()));
    try {
      return ActionRequests.request(catalog, caller, tables, sync).items().stream();
    } catch (Refusal goneOrBusy) {
      // The others are synced all the same.
      return Stream.empty();
    }
  }

  private static boolean follows(Desired application, Push push) {
    ApplicationSpec.Git git = Kinds.APPLICATION.readSpec(application.spec()).source().git();
    return git != null && push.concerns(git);
  }

  private Optional<String> secretOf(String namespace) {
    try {
      return management
          .secretValue(namespace, SECRET)
          .map(String::strip)
          .filter(secret -> secret.length() >= SHORTEST_SECRET);
    } catch (KubernetesClientException e) {
      throw Refusal.unavailable("the webhook's Secret cannot be read now");
    }
  }

  private byte[] read(InputStream stream) {
    try {
      byte[] body = stream.readNBytes(limits.requestBytes());
      if (stream.read() >= 0) {
        throw new Refusal(
            Problem.of(
                413,
                "Content Too Large",
                "the request is larger than the limit of "
                    + InputLimits.size(limits.requestBytes())));
      }
      return body;
    } catch (IOException e) {
      throw Refusal.badRequest("the body broke off");
    }
  }

  // One answer for every cause, so that a stranger learns nothing of a namespace.
  private static Refusal unsigned() {
    return Refusal.unauthorized(
        "the delivery must be signed with the key %s, of at least %d characters, of the namespace's Secret %s"
            .formatted(SECRET.key(), SHORTEST_SECRET, SECRET.name()));
  }
}
