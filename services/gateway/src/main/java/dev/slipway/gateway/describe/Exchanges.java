package dev.slipway.gateway.describe;

import static dev.slipway.gateway.describe.Exchange.JSON;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.pools.TargetPools;
import dev.slipway.gateway.rest.DatabaseRoutes;
import dev.slipway.model.Json;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.access.NamedToken;
import dev.slipway.model.access.TokenRequest;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.schema.JsonSchemaWriter;
import dev.slipway.model.schema.KindSchemas;
import dev.slipway.model.schema.Schemas;
import dev.slipway.model.schema.TypeSchema;
import java.time.Duration;
import java.util.List;

/** What each route takes and answers. A new route needs an entry here, which a test checks. */
final class Exchanges {
  private static final String YAML = "application/yaml";
  private static final String ALL = "/api/v1/namespaces/{namespace}/{plural}";
  private static final String ONE = ALL + "/{name}";
  private static final String DRY_RUN = "Check all, and store nothing.";
  private static final String NAMESPACE = "For documents that name none.";
  private static final String TIMEOUT = "How long the owners have to answer.";

  private final ObjectNode document = Json.object().put("openapi", "3.1.0");

  private Exchanges() {}

  static ObjectNode document() {
    Exchanges exchanges = new Exchanges();
    exchanges.addSchemas();
    exchanges.addWrites();
    exchanges.addReads();
    exchanges.addAccess();
    return exchanges.document;
  }

  private void addWrites() {
    ObjectNode documents = Schemas.oneOrMany(Schemas.component("ManifestOrSecret"));
    route("apply", "post", "/api/v1/apply")
        .query("namespace", String.class, NAMESPACE)
        .query("dryRun", boolean.class, DRY_RUN)
        .takes(documents, JSON, YAML)
        .answers("Accepted");
    route("put", "put", ONE)
        .query("dryRun", boolean.class, DRY_RUN)
        .takes(Schemas.component("Manifest"), JSON, YAML)
        .answers("Accepted");
    route("delete", "delete", ONE)
        .query("orphan", boolean.class, "Forget it, and leave what it made.")
        .query("uid", String.class, "Leave a later resource of the same name alone.")
        .answers("Accepted");
    route("act", "post", ONE + "/actions/{verb}")
        .query("digest", String.class, "For approve, the held plan.")
        .query("only", String.class, "For sync, the objects, joined by commas.")
        .query("target", String.class, "A revision, a snapshot or a member.")
        .answers("Accepted");
    route("diffDocuments", "post", "/api/v1/diff")
        .query("namespace", String.class, NAMESPACE)
        .query("timeout", Duration.class, TIMEOUT)
        .query("live", boolean.class, "Also try each PromotionPolicy's queries.")
        .takes(documents, JSON, YAML)
        .answers("Diff");
    route("push", "post", "/api/v1/webhooks/{namespace}")
        .withoutToken()
        .takes(written(ObjectNode.class), JSON)
        .answers("Accepted");
  }

  private void addReads() {
    watchable(paged(route("list", "get", ALL)))
        .query("labelSelector", String.class, "Terms joined by commas, such as a=b,!c.")
        .answers("ResourcePage");
    watchable(route("get", "get", ONE)).answers("Resource");
    paged(route("results", "get", ONE + "/results")).answers("ResultPage");
    route("diffResource", "get", ONE + "/diff")
        .query("delete", boolean.class, "Tell what deleting it would change.")
        .query("timeout", Duration.class, TIMEOUT)
        .answers("Diff");
    for (String file : List.of("kubeconfig", "talosconfig")) {
      route(file, "get", ONE + "/" + file)
          .query("ttl", Duration.class, "How long it is valid.")
          .answers("text/plain", written(String.class));
    }
    route("targetPool", "get", "/api/v1/namespaces/{namespace}/targetpools/{name}")
        .query("port", String.class, "One of the pools' namedPorts.")
        .answers(
            JSON,
            JsonSchemaWriter.OUTPUT.write(
                TypeSchema.listOf(TypeSchema.of(TargetPools.Group.class))));
    route("database", "get", "/api/v1/database")
        .answers(JSON, written(DatabaseRoutes.Database.class));
    route("asyncapi", "get", "/q/asyncapi").answers(JSON, written(ObjectNode.class));
  }

  private void addAccess() {
    String tokens = "/api/v1/namespaces/{namespace}/tokens";
    route("whoami", "get", "/api/v1/whoami").answers(JSON, written(Caller.class));
    route("createToken", "post", tokens)
        .takes(JsonSchemaWriter.INPUT.write(TypeSchema.of(TokenRequest.class)), JSON, YAML)
        .answers(JSON, written(NamedToken.Issued.class));
    route("listTokens", "get", tokens).answers(JSON, pageOf("NamedToken"));
    route("listAllTokens", "get", "/api/v1/tokens").answers(JSON, pageOf("NamedToken"));
    route("revokeToken", "delete", tokens + "/{name}").answers("NamedToken");
    route("resumeToken", "post", tokens + "/{name}/resume").answers("NamedToken");
    for (Exchange audit :
        List.of(
            route("audit", "get", "/api/v1/namespaces/{namespace}/audit"),
            route("auditAll", "get", "/api/v1/audit"))) {
      paged(audit)
          .query("kind", String.class, "Only entries about this kind.")
          .query("name", String.class, "Only entries about this name.")
          .query("who", String.class, "Only entries of this caller.")
          .answers(JSON, pageOf("AuditEntry"));
    }
  }

  private void addSchemas() {
    ObjectNode schemas = document.withObject("/components/schemas");
    for (Class<?> type :
        List.of(
            Accepted.class,
            Problem.class,
            Diff.class,
            ApplyResult.class,
            NamedToken.class,
            AuditEntry.class)) {
      schemas.set(type.getSimpleName(), written(type));
    }
    Kinds.ALL.forEach(
        kind ->
            schemas.set(kind.name(), JsonSchemaWriter.OUTPUT.write(KindSchemas.resource(kind))));
    Kinds.WRITTEN_BY_USERS.forEach(
        kind ->
            schemas.set(
                kind.name() + "Manifest",
                JsonSchemaWriter.INPUT.write(KindSchemas.manifest(kind))));
    schemas.set("Resource", Schemas.byKind(Kinds.ALL, kind -> Schemas.component(kind.name())));
    ObjectNode manifest =
        Schemas.byKind(Kinds.WRITTEN_BY_USERS, kind -> Schemas.component(kind.name() + "Manifest"));
    schemas.set("Manifest", manifest);
    schemas.set("ManifestOrSecret", Schemas.orSecret(manifest));
    schemas.set("ResourcePage", pageOf("Resource"));
    schemas.set("ResultPage", pageOf("ApplyResult"));
    ObjectNode event = written(WatchEvent.class);
    event.withObjectProperty("properties").set("object", Schemas.component("Resource"));
    schemas.set("WatchEvent", event);
  }

  private Exchange route(String id, String method, String path) {
    return new Exchange(document, id, method, path);
  }

  private static Exchange paged(Exchange exchange) {
    return exchange
        .query("limit", int.class, "The most items on a page.")
        .query("continue", String.class, "As the page before gave it.");
  }

  private static Exchange watchable(Exchange exchange) {
    return exchange
        .query("watch", boolean.class, "Stream changes as server-sent events.")
        .answers(
            "text/event-stream",
            written(String.class).put("description", "The data of each event is a WatchEvent."));
  }

  private static ObjectNode pageOf(String component) {
    ObjectNode page = written(Page.class);
    page.withObject("/properties/items").set("items", Schemas.component(component));
    return page;
  }

  private static ObjectNode written(Class<?> type) {
    return JsonSchemaWriter.OUTPUT.write(TypeSchema.of(type));
  }
}
