package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Exclusion;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the Application of a Kustomization, from the objects that are not Flux's own. */
final class FluxApplications {
  private static final Set<String> CONVERTED =
      Set.of(
          "Kustomization",
          "HelmRelease",
          "GitRepository",
          "OCIRepository",
          "HelmRepository",
          "HelmChart",
          "Bucket",
          "ExternalArtifact",
          "ArtifactGenerator");

  /** An Application's spec, and the objects that it applies. */
  record FluxApplication(ObjectNode spec, Remarks remarks, List<DeclaredObject> objects) {}

  private final FluxContext context;
  private final Map<Exclusion, DeclaredObject> owned = new HashMap<>();

  FluxApplications(FluxContext context) {
    this.context = context;
  }

  /** Empty if no object is left for it. */
  Optional<FluxApplication> convert(FluxKustomization unit) {
    Remarks remarks = unit.remarks().part(unit.declared());
    Set<Exclusion> exclude = new LinkedHashSet<>();
    List<DeclaredObject> kept = new ArrayList<>();
    for (DeclaredObject object : unit.built().objects()) {
      exclusionOf(object, unit.remarks()).ifPresentOrElse(exclude::add, () -> kept.add(object));
    }
    TrackedFields fields = unit.spec();
    if (kept.isEmpty() && unit.isFullyRead()) {
      fields.skip(
          "serviceAccountName",
          "prune",
          "timeout",
          "force",
          "ignore",
          "decryption",
          "deletionPolicy");
      return Optional.empty();
    }
    ObjectNode spec = Json.object().put("clusterRef", context.request().cluster());
    // Slipway looks for the account in targetNamespace, and Flux beside the Kustomization.
    String account = fields.text("serviceAccountName");
    putText(
        spec,
        "targetNamespace",
        account.isEmpty() ? fields.text("targetNamespace") : FluxIndex.namespaceOf(unit.declared()),
        "default");
    putText(spec, "serviceAccountName", account, "");
    ObjectNode source = unit.folder().fields().deepCopy();
    putDecryption(source, unit, kept, remarks);
    putAny(source, "kustomize", withoutPatchesOfFlux(unit.changes()));
    spec.putObject("source").set(unit.folder().type(), source);
    ObjectNode substitute =
        unit.isFullyRead()
            ? unit.postBuild().substituteFor(kept)
            : unit.postBuild().substituteForAny();
    if (substitute != null) {
      spec.set("substitute", substitute);
    }
    putAny(spec, "exclude", exclude);
    putAny(spec, "healthChecks", healthChecks(fields));
    putAny(spec, "sync", sync(unit, remarks));
    putAny(spec, "ignoreDifferences", ignoreDifferences(fields, remarks));
    checkPlainFolder(unit.folder(), remarks);
    return Optional.of(new FluxApplication(spec, remarks, kept));
  }

  private Optional<Exclusion> exclusionOf(DeclaredObject object, Remarks remarks) {
    if (FluxIndex.isOfFluxApi(object.group())) {
      reportUnconverted(object, remarks.part(object));
      return Optional.of(new Exclusion(object.group(), null, null, null));
    }
    if (object.label("app.kubernetes.io/part-of").equals("flux")
        && !object.label("app.kubernetes.io/instance").isEmpty()) {
      remarks.note(FluxImport.FLUX_LEFT_OUT);
      return Optional.of(object.identity());
    }
    // Flux lets two Kustomizations apply one object, but in Slipway an object has one owner.
    DeclaredObject earlier = owned.putIfAbsent(object.identity(), object);
    if (earlier == null) {
      return Optional.empty();
    }
    if (earlier.json().equals(object.json())) {
      remarks.note(
          object.title()
              + " is declared by several Kustomizations. Only the first one's Application applies it.");
    } else {
      remarks
          .part(object)
          .leftOver(
              "it is also declared, differently, in "
                  + earlier.file()
                  + ". Only that one is applied: make them agree.");
    }
    return Optional.of(object.identity());
  }

  private static void reportUnconverted(DeclaredObject object, Remarks remarks) {
    switch (object.kind()) {
      case "FluxInstance" -> remarks.note(FluxImport.FLUX_LEFT_OUT);
      case "Receiver" ->
          remarks.note(
              "Flux's Receivers are left out. Send your git server's pushes to Slipway's webhook.");
      case "Alert", "Provider" ->
          remarks.leftOver(
              "Slipway sends no notifications. Alert on its metrics, or read its events.");
      case "ImageRepository", "ImagePolicy", "ImageUpdateAutomation" ->
          remarks.leftOver("Slipway does not write to git. Update image tags with another tool.");
      default -> {
        if (!CONVERTED.contains(object.kind())) {
          remarks.leftOver("this kind is not converted. Put the objects that it makes into git.");
        }
      }
    }
  }

  /** A patch whose target is one of Flux's kinds has done its work in the converted specs. */
  private static ObjectNode withoutPatchesOfFlux(ObjectNode changes) {
    ObjectNode rest = changes.deepCopy();
    if (rest.get("patches") instanceof ArrayNode patches) {
      patches.removeIf(
          patch ->
              FluxIndex.isOfFluxApi(patch.at("/target/group").asText())
                  || (!patch.path("target").has("group")
                      && patch.at("/target/kind").asText().matches("HelmRelease|Kustomization")));
      if (patches.isEmpty()) {
        rest.remove("patches");
      }
    }
    return rest;
  }

  private void putDecryption(
      ObjectNode source, FluxKustomization unit, List<DeclaredObject> kept, Remarks remarks) {
    TrackedFields fields = unit.spec();
    String secret = fields.text("decryption.secretRef.name");
    boolean decrypts = fields.skip("decryption");
    if (!decrypts) {
      return;
    }
    for (DeclaredObject object : kept) {
      if (object.json().has("sops") && !object.kind().equals("Secret")) {
        remarks.hold(
            object.file()
                + " is encrypted, and Slipway decrypts only Secrets. Move its secret parts into one.");
      } else if (object.json().has("sops")
          && object.json().at("/sops/age").isEmpty()
          && object.json().at("/sops/key_groups").isEmpty()) {
        remarks.hold(
            object.file()
                + " has no age key, and Slipway decrypts with no other. Add one with sops updatekeys.");
      }
    }
    LocalRepository checkout = unit.folder().checkout();
    if (checkout == null
        || unit.built().files().stream().anyMatch(file -> checkout.mentions(file, "ENC["))) {
      // With no secretRef, Flux uses a key that its controller was given.
      source.set(
          "decryptionSecretRef",
          secret.isEmpty()
              ? context.secrets().copyOf("Secret", FluxIndex.SYSTEM, "sops-age")
              : context.secrets().copyOf("Secret", FluxIndex.namespaceOf(unit.declared()), secret));
    }
  }

  private static List<ObjectNode> healthChecks(TrackedFields fields) {
    List<ObjectNode> checks = new ArrayList<>();
    for (TrackedFields rule : fields.each("healthCheckExprs")) {
      ObjectNode check =
          Json.object().put("apiVersion", rule.text("apiVersion")).put("kind", rule.text("kind"));
      putText(check, "progressing", rule.text("inProgress"), "");
      putText(check, "failed", rule.text("failed"), "");
      checks.add(check.put("healthy", rule.text("current")));
    }
    return checks;
  }

  private static ObjectNode sync(FluxKustomization unit, Remarks remarks) {
    TrackedFields fields = unit.spec();
    ObjectNode sync = Json.object();
    boolean prunes = fields.flag("prune");
    if (!prunes) {
      sync.put("prune", false);
    }
    if (fields.flag("suspend")) {
      sync.put("selfHeal", false).put("manual", true);
      remarks.note(
          unit.declared().title()
              + " is suspended, so its Application applies nothing until you run slipway sync.");
    }
    putDuration(sync, "interval", unit.folder().interval(), Duration.ofMinutes(1), remarks);
    putDuration(sync, "timeout", fields.text("timeout"), Duration.ofMinutes(10), remarks);
    if (fields
        .text("deletionPolicy", "MirrorPrune")
        .matches(prunes ? "Orphan" : "Orphan|MirrorPrune")) {
      remarks.note(
          "Deleting an Application deletes its objects, even with prune: false. To keep them, delete it with --orphan.");
    }
    if (fields.flag("force")) {
      remarks.leftOver(
          "spec.force has no counterpart. Annotate the objects that may be recreated with slipway.dev/replace: \"true\".");
    }
    return sync;
  }

  static void putDuration(
      ObjectNode target, String field, String text, Duration byDefault, Remarks remarks) {
    Optional<Duration> duration = text.isEmpty() ? Optional.of(byDefault) : Durations.parse(text);
    if (duration.isEmpty()) {
      remarks.leftOver(
          "Slipway cannot read the %s %s, and uses its default. Write it in whole units."
              .formatted(field, text));
    } else if (!duration.get().equals(byDefault)) {
      target.put(field, Durations.format(duration.get()));
    }
  }

  private static List<ObjectNode> ignoreDifferences(TrackedFields fields, Remarks remarks) {
    List<ObjectNode> rules = new ArrayList<>();
    for (TrackedFields rule : fields.each("ignore")) {
      ObjectNode converted = Json.object();
      Stream.of("group", "kind", "namespace", "name")
          .forEach(field -> putText(converted, field, rule.text("target." + field), ""));
      rule.skip("target.version");
      List<String> paths = rule.texts("paths");
      if (converted.has("kind")
          && converted.valueStream().allMatch(value -> value.asText().matches("[-.\\w]+"))) {
        rules.add(converted.set("jsonPointers", Json.tree(paths)));
      } else {
        remarks.hold(
            "a rule of spec.ignore selects by pattern. Add ignoreDifferences for each kind that it means.");
      }
    }
    return rules;
  }

  /** Flux and Slipway choose slightly different files of a folder that has no kustomization. */
  private static void checkPlainFolder(FluxSources.FluxFolder folder, Remarks remarks) {
    LocalRepository checkout = folder.checkout();
    if (checkout != null && checkout.kustomizationIn(folder.path()).isPresent()) {
      return;
    }
    List<String> files = checkout == null ? List.of() : checkout.descendants(folder.path());
    boolean ignores =
        folder.ignoresFiles() || files.stream().anyMatch(file -> file.endsWith(".sourceignore"));
    for (String above = folder.path();
        checkout != null && !above.startsWith("..");
        above = LocalRepository.join(above, "..")) {
      ignores |= checkout.exists(LocalRepository.join(above, ".sourceignore"));
    }
    if (ignores) {
      remarks.hold(
          "Slipway does not know the source's ignore rules. Check that they hide nothing in "
              + folder.path()
              + ", or give it a kustomization.");
    }
    List<String> kustomized =
        files.stream()
            .filter(
                file ->
                    LocalRepository.KUSTOMIZATION_FILES.contains(
                        Path.of(file).getFileName().toString()))
            .map(file -> LocalRepository.join(file, "..") + "/")
            .toList();
    for (String file : files) {
      String within = LocalRepository.relative(folder.path(), file);
      boolean hidden = within.matches("(.*/)?\\..*");
      boolean differs =
          hidden
              ? within.matches(".*\\.ya?ml")
                  && !within.matches(
                      "(.*/)?\\.(github|circleci|sops|flux|gitlab-ci|travis|drone|goreleaser)\\b.*")
              : within.endsWith(".json");
      if (differs && kustomized.stream().noneMatch(file::startsWith)) {
        remarks.hold(
            "only %s reads %s. Give %s a kustomization."
                .formatted(hidden ? "Flux" : "Slipway", file, folder.path()));
      }
    }
  }
}
