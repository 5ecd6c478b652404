package dev.slipway.model.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.KindAliases;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.TypeSchema.Member;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/**
 * The CustomResourceDefinitions of the kinds that users write, which the gateway's bridge serves.
 */
public final class Crds {
  public static final String GROUP = Kind.API_VERSION.substring(0, Kind.API_VERSION.indexOf('/'));
  public static final String VERSION = Kind.API_VERSION.substring(GROUP.length() + 1);

  /** The field of a custom resource's status that lists the faults of a refusal. */
  public static final String ERRORS = "errors";

  private static final String READY = ".status.conditions[?(@.type==\"Ready\")]";

  private Crds() {}

  public static List<ObjectNode> all() {
    return Kinds.WRITTEN_BY_USERS.stream().map(Crds::of).toList();
  }

  private static ObjectNode of(Kind<?, ?> kind) {
    ObjectNode crd =
        Json.object()
            .put("apiVersion", "apiextensions.k8s.io/v1")
            .put("kind", "CustomResourceDefinition");
    crd.putObject("metadata").put("name", kind.plural() + "." + GROUP);
    ObjectNode spec = crd.putObject("spec").put("group", GROUP).put("scope", "Namespaced");
    spec.putObject("names")
        .put("kind", kind.name())
        .put("plural", kind.plural())
        .put("singular", kind.name().toLowerCase(Locale.ROOT))
        .putArray("categories")
        .add("slipway");
    KindAliases.shortNamesOfCrd(kind)
        .forEach(name -> spec.withArray("/names/shortNames").add(name));
    ObjectNode version =
        spec.putArray("versions")
            .addObject()
            .put("name", VERSION)
            .put("served", true)
            .put("storage", true);
    version.putObject("subresources").putObject("status");
    version
        .putArray("additionalPrinterColumns")
        .add(column("Phase", "string", ".status.phase"))
        .add(column("Ready", "string", READY + ".status"))
        .add(column("Age", "date", ".metadata.creationTimestamp"))
        .add(column("Message", "string", READY + ".message"));
    version.putObject("schema").set("openAPIV3Schema", schema(kind));
    return crd;
  }

  private static ObjectNode schema(Kind<?, ?> kind) {
    TypeSchema status =
        KindSchemas.status(kind)
            .with(
                ERRORS,
                Member.optional(
                    TypeSchema.listOf(TypeSchema.of(Violation.class)),
                    "Why Slipway refused it, field by field."));
    ObjectNode schema =
        JsonSchemaWriter.KUBERNETES.write(
            KindSchemas.resource(kind)
                .without("apiVersion", "kind", "metadata")
                .with("spec", KindSchemas.writableSpec(kind))
                .with("status", Member.optional(status, "")));
    schema.withObject("/properties/status").set("default", initialStatus().toJson());
    return schema;
  }

  /** GitOps tools, and Slipway's own reconciler, take an object with no status for healthy. */
  private static Status initialStatus() {
    Condition waiting =
        new Condition(
            Condition.READY,
            Condition.Truth.UNKNOWN,
            "WaitingForGateway",
            "Waiting for Slipway's gateway to take this custom resource",
            "If this lasts, check that the gateway runs, and that it may watch this kind and update its status.",
            Instant.EPOCH);
    return new Status(0, Status.PENDING, List.of(waiting), null, List.of(), Json.object());
  }

  private static ObjectNode column(String name, String type, String path) {
    return Json.object().put("name", name).put("type", type).put("jsonPath", path);
  }
}
