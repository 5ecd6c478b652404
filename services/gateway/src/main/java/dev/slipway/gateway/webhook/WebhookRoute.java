package dev.slipway.gateway.webhook;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.RequestBodies;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.request.Traced;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.Push;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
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
  private static final int FOLLOWERS_IN_A_RECORD = 5000;

  private final ManagementCluster management;

  private final SpecStore specs;
  private final ResourceCache cache;
  private final PreviewChannel channel;
  private final InputLimits limits;

  WebhookRoute(
      ManagementCluster management,
      SpecStore specs,
      ResourceCache cache,
      PreviewChannel channel,
      GatewayConfig config) {
    this.channel = channel;
    this.management = management;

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

  /** Most Applications of a repository are not changed by a push, so nothing is stored for them. */
  private List<Accepted.Item> sync(String namespace, GitPush push) {
    List<Desired> applications = followers(Kinds.APPLICATION, namespace, push);
    announce(applications.stream().map(Desired::key).toList());
    List<Accepted.Item> asked = new ArrayList<>();
    applications.forEach(each -> asked.add(Accepted.Item.of(each, Accepted.Effect.REQUESTED)));
    List<Desired> fleets = followers(Kinds.FLEET_SOURCE, namespace, push);
    if (!fleets.isEmpty()) {
      asked.addAll(
          specs.transact(
              catalog ->
                  fleets.stream().flatMap(each -> askForSync(catalog, each.key())).toList()));
    }
    return asked;
  }

  private List<Desired> followers(Kind<?, ?> kind, String namespace, GitPush push) {
    specs.requireOpen();
    Map<List<?>, Boolean> concerned = new HashMap<>();
    Predicate<ApplicationSpec.Git> follows =
        git ->
            concerned.computeIfAbsent(
                Arrays.asList(git.url(), git.revision()), unused -> push.concerns(git));
    return cache
        .desired()
        .values()
        .filter(
            each ->
                each.desired().kind().equals(kind.name())
                    && each.desired().metadata().namespace().equals(namespace))
        .filter(each -> sourceOf(each.spec()).followed().filter(follows).isPresent())
        .map(ParsedDesired::desired)
        .filter(each -> !each.suspended() && !each.metadata().deleting())
        .sorted(Comparator.comparing(each -> each.metadata().name()))
        .toList();
  }

  private void announce(List<ResourceKey> keys) {
    try {
      for (int from = 0; from < keys.size(); from += FOLLOWERS_IN_A_RECORD) {
        Push part =
            new Push(keys.subList(from, Math.min(keys.size(), from + FOLLOWERS_IN_A_RECORD)));
        KafkaClients.answer(channel.announce(Store.sourceOf("gateway"), part));
      }
    } catch (RuntimeException e) {
      throw Refusal.unavailable("Kafka does not take the push now");
    }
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
      // Skip one that is gone or has too many actions, and sync the others.
      return Stream.empty();
    }
  }

  private static ApplicationSpec.Source sourceOf(Spec spec) {
    return spec instanceof FleetSourceSpec fleet
        ? fleet.source()
        : ((ApplicationSpec) spec).source();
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
