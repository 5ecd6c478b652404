package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Follows a repository from its root through every Kustomization, as Flux would. */
final class FluxWalk {
  private static final int DEEPEST = 20;

  private record PendingKustomization(Remarks remarks, String parent, int depth) {}

  private final FluxContext context;
  private final OfflineRenderer renderer;
  private final ImportFindings findings;
  private final List<PendingKustomization> pending = new ArrayList<>();
  private final Map<String, DeclaredObject> seen = new HashMap<>();

  FluxWalk(FluxContext context, OfflineRenderer renderer, ImportFindings findings) {
    this.context = context;
    this.renderer = renderer;
    this.findings = findings;
  }

  List<FluxKustomization> follow() {
    pending.add(new PendingKustomization(root(), "", 0));
    List<FluxKustomization> followed = new ArrayList<>();
    while (!pending.isEmpty()) {
      // A source or a ConfigMap of variables may be declared by one that is still to be read.
      PendingKustomization next =
          pending.stream()
              .filter(each -> hasSource(each) && hasVariables(each))
              .findFirst()
              .or(() -> pending.stream().filter(this::hasSource).findFirst())
              .orElse(pending.get(0));
      pending.remove(next);
      try {
        FluxKustomization read = read(next);
        followed.add(read);
        queueChildren(read, next.depth() + 1);
      } catch (NotConvertible e) {
        next.remarks().refuse(e);
      }
    }
    return followed;
  }

  /**
   * The Kustomization with which the root folder applies itself, or else one that stands for it.
   */
  private Remarks root() {
    ImportRequest request = context.request();
    List<DeclaredObject> objects =
        renderer.kustomize(request.repository(), request.path(), Json.object()).objects();
    objects.forEach(context.index()::add);
    for (DeclaredObject object : objects) {
      TrackedFields spec = TrackedFields.specOf(object);
      if (object.is(FluxIndex.KUSTOMIZE, "Kustomization")
          && LocalRepository.join(".", spec.text("path")).equals(request.path())
          && context.sources().isOwn(sourceOf(object))) {
        seen.put(FluxIndex.keyOf(object), object);
        return findings.count(object);
      }
    }
    ObjectNode root = Json.object().put("kind", "the root");
    root.putObject("metadata").put("name", "folder");
    root.putObject("spec")
        .put("path", request.path())
        .put("prune", true)
        .putObject("sourceRef")
        .put("kind", "GitRepository")
        .put("name", FluxIndex.SYSTEM);
    return findings.about(new DeclaredObject(request.path(), root, ""));
  }

  private static String sourceOf(DeclaredObject kustomization) {
    return FluxIndex.keyOf(TrackedFields.specOf(kustomization).at("sourceRef"), "", kustomization);
  }

  private boolean hasSource(PendingKustomization each) {
    String key = sourceOf(each.remarks().subject());
    try {
      return context
          .sources()
          .isKnown(ArtifactCopies.of(key, context.index()).map(ArtifactCopies::source).orElse(key));
    } catch (NotConvertible reportedWhenRead) {
      return true;
    }
  }

  private boolean hasVariables(PendingKustomization each) {
    DeclaredObject declared = each.remarks().subject();
    return TrackedFields.specOf(declared).each("postBuild.substituteFrom").stream()
        .allMatch(
            reference ->
                context.index().find(FluxIndex.keyOf(reference, "", declared)).isPresent());
  }

  private FluxKustomization read(PendingKustomization next) {
    Remarks remarks = next.remarks();
    DeclaredObject declared = remarks.subject();
    TrackedFields spec = TrackedFields.specOf(declared);
    if (spec.exists("kubeConfig")) {
      throw new NotConvertible(
          "it applies to another cluster. Import its folder by itself, with that cluster in --cluster.");
    }
    if (next.depth() > DEEPEST) {
      throw new NotConvertible(
          "it is nested more than " + DEEPEST + " deep. Check that it does not declare itself.");
    }
    String source = FluxIndex.keyOf(spec.at("sourceRef"), "", declared);
    String path = LocalRepository.join(".", spec.text("path"));
    Optional<ArtifactCopies> artifact = ArtifactCopies.of(source, context.index());
    FluxSources.FluxFolder folder =
        artifact.isEmpty()
            ? context.sources().folder(source, path, remarks)
            : context
                .sources()
                .folder(
                    artifact.get().source(),
                    artifact.get().inSource(path).orElseThrow(() -> rearranged(source)),
                    remarks);
    ObjectNode changes = changes(spec, folder);
    OfflineRenderer.BuiltFolder built = build(folder, changes, remarks);
    for (String file : built.files()) {
      String inArtifact = LocalRepository.join(path, LocalRepository.relative(folder.path(), file));
      if (artifact.isPresent() && !artifact.get().inSource(inArtifact).equals(Optional.of(file))) {
        throw rearranged(source);
      }
    }
    // It may declare the ConfigMap of its own variables.
    built.objects().stream()
        .filter(object -> object.group().isEmpty())
        .forEach(context.index()::add);
    FluxVariables postBuild = new FluxVariables(spec.at("postBuild"), context, remarks);
    List<DeclaredObject> objects = built.objects().stream().map(postBuild::expand).toList();
    objects.forEach(context.index()::add);
    return new FluxKustomization(
        declared,
        next.parent(),
        spec,
        remarks,
        folder,
        changes,
        postBuild,
        new OfflineRenderer.BuiltFolder(objects, built.files(), built.remotes()));
  }

  private OfflineRenderer.BuiltFolder build(
      FluxSources.FluxFolder folder, ObjectNode changes, Remarks remarks) {
    LocalRepository checkout = folder.checkout();
    if (checkout == null) {
      remarks.leftOver(
          "its source was not read, so any Flux objects in it are not converted. Give --checkout %s=FOLDER."
              .formatted(folder.fields().path("url").asText()));
      return OfflineRenderer.BuiltFolder.UNREAD;
    }
    OfflineRenderer.BuiltFolder built = renderer.kustomize(checkout, folder.path(), changes);
    for (String remote : built.remotes()) {
      remarks.leftOver(
          "Slipway will fetch "
              + remote
              + ", but the import did not. Check that it declares no Flux object.");
    }
    return built;
  }

  private static NotConvertible rearranged(String artifact) {
    return new NotConvertible(
        "the files that it reads are laid out differently in "
            + artifact
            + " and in git. Lay the repository out as the artefact is.");
  }

  private static ObjectNode changes(TrackedFields spec, FluxSources.FluxFolder folder) {
    ObjectNode changes = Json.object();
    putText(changes, "namespace", spec.text("targetNamespace"), "");
    putText(changes, "namePrefix", spec.text("namePrefix"), "");
    putText(changes, "nameSuffix", spec.text("nameSuffix"), "");
    if (!spec.take("commonMetadata.labels").isEmpty()) {
      changes.putArray("labels").addObject().set("pairs", spec.take("commonMetadata.labels"));
    }
    putAny(changes, "images", spec.each("images").stream().map(TrackedFields::take).toList());
    List<JsonNode> patches =
        new ArrayList<>(spec.each("patches").stream().map(TrackedFields::take).toList());
    if (!spec.take("commonMetadata.annotations").isEmpty()) {
      // Unlike Flux's, kustomize's commonAnnotations would change Pod templates, and restart Pods.
      ObjectNode any = Json.object().put("apiVersion", "v1").put("kind", "Any");
      any.putObject("metadata")
          .put("name", "any")
          .set("annotations", spec.take("commonMetadata.annotations"));
      patches.add(
          Json.object()
              .put("patch", YamlWriter.write(any))
              .set("target", Json.object().put("name", ".*")));
    }
    putAny(changes, "patches", patches);
    LocalRepository checkout = folder.checkout();
    boolean onlyExisting = spec.flag("ignoreMissingComponents");
    putAny(
        changes,
        "components",
        spec.texts("components").stream()
            .filter(
                component ->
                    !onlyExisting
                        || checkout == null
                        || checkout.exists(LocalRepository.join(folder.path(), component)))
            .toList());
    return changes;
  }

  private void queueChildren(FluxKustomization parent, int depth) {
    for (DeclaredObject object : parent.built().objects()) {
      if (!object.is(FluxIndex.KUSTOMIZE, "Kustomization")) {
        continue;
      }
      DeclaredObject earlier = seen.putIfAbsent(FluxIndex.keyOf(object), object);
      if (earlier == null) {
        Remarks remarks = findings.count(object);
        parent.holdIfNotKeptInStep(remarks);
        pending.add(new PendingKustomization(remarks, parent.key(), depth));
      } else if (!earlier.json().path("spec").equals(object.json().path("spec"))) {
        parent
            .remarks()
            .part(object)
            .leftOver(
                "it is declared twice, with different specs. Check that the one from "
                    + earlier.file()
                    + " is right.");
      }
    }
  }
}
