package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.ValidDocument.Origin;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.yaml.Document;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The checks that need no server. The CLI and every channel into the gateway run the same ones. */
public record Validation(List<ValidDocument> passed, List<Violation> violations) {
  private static final int MOST_VIOLATIONS = 20_000;

  /**
   * The status is its owner's; it is allowed so that what {@code get} prints can be applied again.
   */
  private record Envelope(
      String apiVersion,
      String kind,
      JsonNode metadata,
      JsonNode spec,
      @Nullable JsonNode status) {}

  /**
   * Replaces each list of resources, be it a bare list, a {@code List} or what {@code get} prints,
   * by its items.
   */
  public static List<Document> flatten(List<Document> documents) {
    List<Document> flat = new ArrayList<>();
    for (Document document : documents) {
      JsonNode content = document.content();
      boolean wrapped =
          content.path("items").isArray() && content.path("kind").asText("List").endsWith("List");
      Document list = wrapped ? document.at("/items") : document;
      if (list.content().isArray()) {
        IntStream.range(0, list.content().size()).forEach(i -> flat.add(list.at("/" + i)));
      } else {
        flat.add(document);
      }
    }
    return flat;
  }

  /** Checks documents that have been flattened. */
  public static Validation of(List<Document> documents, Channel channel) {
    int most = channel.limits().documents();
    if (documents.isEmpty() || documents.size() > most) {
      String fault =
          documents.isEmpty()
              ? "there is no resource in the input"
              : "more than the limit of " + most + " documents";
      return new Validation(List.of(), List.of(ofRequest(fault)));
    }
    Map<ResourceKey, ValidDocument> passed = new LinkedHashMap<>();
    List<Violation> violations = new ArrayList<>();
    for (int i = 0; i < documents.size(); i++) {
      if (violations.size() > MOST_VIOLATIONS) {
        violations.add(
            ofRequest(
                "more than the limit of "
                    + MOST_VIOLATIONS
                    + " faults; the later documents are not checked"));
        break;
      }
      Origin origin = new Origin(i, documents.get(i));
      Field root = Field.root();
      Optional<ValidDocument> submitted =
          check(origin, channel, root).filter(unused -> root.faults().isEmpty());
      if (submitted.isPresent()
          && passed.putIfAbsent(submitted.get().key(), submitted.get()) != null) {
        root.at("metadata").at("name").reject("this resource is declared twice");
      }
      violations.addAll(origin.violations(root));
    }
    Validation alone = new Validation(List.copyOf(passed.values()), List.of());
    violations.addAll(CrossResourceRules.check(alone.manifests(), List.of()));
    return new Validation(alone.passed(), List.copyOf(violations));
  }

  public List<Manifest> manifests() {
    return passed.stream().filter(Manifest.class::isInstance).map(Manifest.class::cast).toList();
  }

  private static Violation ofRequest(String fault) {
    return new Violation(null, null, "", "", null, fault);
  }

  private static Optional<ValidDocument> check(Origin origin, Channel channel, Field root) {
    JsonNode content = origin.document().content();
    if (!content.isObject()) {
      root.reject("a resource must be a mapping with apiVersion, kind, metadata and spec");
      return Optional.empty();
    }
    if (Json.bytes(content).length > channel.limits().resourceBytes()) {
      root.reject(
          "larger than the limit of "
              + InputLimits.size(channel.limits().resourceBytes())
              + " for one resource");
      return Optional.empty();
    }
    if (SecretCheck.isSecret(content)) {
      return SecretCheck.check(origin, channel, root);
    }
    JsonNode apiVersion = content.path("apiVersion");
    if (apiVersion.isTextual() && !apiVersion.asText().equals(Kind.API_VERSION)) {
      root.at("apiVersion")
          .reject(
              "must be "
                  + Kind.API_VERSION
                  + ", or v1 for a Secret; other objects belong in an Application");
      return Optional.empty();
    }
    return StructureCheck.bind(content, Envelope.class, root)
        .flatMap(
            envelope ->
                kind(envelope.kind(), channel, root.at("kind"))
                    .flatMap(kind -> manifest(kind, envelope, origin, channel, root)));
  }

  private static Optional<Kind<?, ?>> kind(String name, Channel channel, Field field) {
    Optional<Kind<?, ?>> kind = Kinds.named(name);
    if (kind.isEmpty()) {
      field.reject(Suggestions.unknownKind(name));
    } else if (kind.get().author() == Kind.Author.SLIPWAY && !channel.internal()) {
      field.reject("only Slipway writes a " + name);
      return Optional.empty();
    }
    return kind;
  }

  // Not in the spec's own check, since the list of kinds depends on every spec.
  private static void checkKind(String name, Field field) {
    field.require(
        Kinds.named(name).isPresent(), "must be one of " + String.join(", ", Kinds.names()));
  }

  private static Optional<ValidDocument> manifest(
      Kind<?, ?> kind, Envelope envelope, Origin origin, Channel channel, Field root) {
    Optional<SubmittedMetadata> metadata =
        StructureCheck.bind(envelope.metadata(), SubmittedMetadata.class, root.at("metadata"));
    metadata.ifPresent(
        given ->
            given.check(
                channel, kind.author() == Kind.Author.USER ? 63 : 253, root.at("metadata")));
    if (kind.equals(Kinds.MACHINE) && !channel.internal() && envelope.spec().has("membership")) {
      root.at("spec").at("membership").reject("is written only by a MachinePool");
      return Optional.empty();
    }
    Optional<? extends Spec> spec =
        StructureCheck.bind(envelope.spec(), kind.specType(), root.at("spec"));
    spec.ifPresent(given -> given.check(root.at("spec")));
    spec.ifPresent(
        given ->
            root.at("spec")
                .at("dependsOn")
                .each(
                    DependencyCycles.dependsOn(given),
                    (dependency, field) -> checkKind(dependency.kind(), field.at("kind"))));
    if (spec.orElse(null) instanceof NotifierSpec notifier) {
      root.at("spec").at("kinds").each(notifier.kinds(), Validation::checkKind);
    }
    if (spec.orElse(null) instanceof FleetSpec fleet) {
      FleetTemplateCheck.check(fleet, root.at("spec"));
    }
    return metadata.flatMap(
        given ->
            spec.map(
                typed ->
                    new Manifest(
                        given.key(kind.name(), channel),
                        origin,
                        kind,
                        given.labels(),
                        given.annotations(),
                        given.ownerReferences(),
                        given.resourceVersion(),
                        typed)));
  }
}
