package dev.slipway.gateway.webhook;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.RequestBodies;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.request.Traced;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.security.SecurityRequirements;

/** Takes a git server's push events for one namespace. They are signed, and carry no token. */
@Path("/api/v1/webhooks/{namespace}")
public class WebhookRoute {
  private static final SecretKeyRef SECRET = new SecretKeyRef("git-webhook", "secret");
  private static final int SHORTEST_SECRET = 16;

  private final ManagementCluster management;
  private final ReadModel resources;
  private final SpecStore specs;
  private final ResourceCache cache;
  private final InputLimits limits;

  WebhookRoute(
      ManagementCluster management,
      ReadModel resources,
      SpecStore specs,
      ResourceCache cache,
      GatewayConfig config) {
    this.management = management;
    this.resources = resources;
    this.specs = specs;
    this.cache = cache;
    this.limits = config.limits();
  }

  @POST
  @Traced
  @Operation(
      operationId = "push",
      summary =
          "Take a push from GitHub, GitLab or Gitea, and sync the Applications and Fleets that follow it",
      description = "Signed with the key secret of the namespace's Secret git-webhook.")
  @SecurityRequirements
  @RequestBody(
      required = true,
      content =
          @Content(
              mediaType = MediaType.APPLICATION_JSON,
              schema = @Schema(type = SchemaType.OBJECT)))
  public Accepted deliver(String namespace, HttpHeaders headers, InputStream stream) {
    WebhookSignature signature =
        WebhookSignature.in(headers::getHeaderString).orElseThrow(WebhookRoute::unsigned);
    String secret =
        secretOf(ResourceNames.namespace(namespace)).orElseThrow(WebhookRoute::unsigned);
    byte[] body = RequestBodies.read(stream, limits);
    if (!signature.matches(secret, body)) {
      throw unsigned();
    }
    List<Accepted.Item> asked =
        GitPush.read(body, limits).map(push -> sync(namespace, push)).orElse(List.of());
    return new Accepted(asked, false);
  }

  private List<Accepted.Item> sync(String namespace, GitPush push) {
    List<ResourceKey> concerned =
        Stream.concat(
                resources.all(Kinds.APPLICATION, namespace).stream(),
                resources.all(Kinds.FLEET_SOURCE, namespace).stream())
            .filter(application -> !application.suspended() && !application.metadata().deleting())
            .filter(application -> follows(application, push))
            .map(Desired::key)
            .toList();
    return specs.transact(
        catalog -> concerned.stream().flatMap(key -> askForSync(catalog, key)).toList());
  }

  private Stream<Accepted.Item> askForSync(SpecCatalog catalog, ResourceKey key) {
    ActionRequest sync =
        new ActionRequest(
            key.kind(), key.namespace(), key.name(), Action.Verb.SYNC, null, List.of(), null);
    Caller caller =
        Caller.of(
            "secret:" + key.namespace() + "/" + SECRET.name(),
            Caller.Via.WEBHOOK,
            Grant.of(Role.OPERATOR, key.namespace()));
    try {
      return ActionRequests.request(catalog, caller, cache, sync).items().stream();
    } catch (Refusal goneOrBusy) {
      // Skip an Application that is gone or has too many actions, and sync the others.
      return Stream.empty();
    }
  }

  private static boolean follows(Desired application, GitPush push) {
    // A sync would let the commit through, and with sync.manual only a person may ask for that.
    return !application.spec().at("/sync/manual").asBoolean()
        && Json.read(application.spec().path("source"), ApplicationSpec.Source.class)
            .followed()
            .filter(push::concerns)
            .isPresent();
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

  // One answer for every cause, so that a stranger learns nothing of a namespace.
  private static Refusal unsigned() {
    return Refusal.unauthorized(
        "the delivery must be signed with the key %s, of at least %d characters, of the namespace's Secret %s"
            .formatted(SECRET.key(), SHORTEST_SECRET, SECRET.name()));
  }
}
