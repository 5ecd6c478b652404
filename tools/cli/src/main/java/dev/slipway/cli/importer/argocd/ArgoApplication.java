package dev.slipway.cli.importer.argocd;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Exclusion;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An Argo CD Application, converted.
 *
 * @param parts one for each source that has objects left
 * @param children the Applications and ApplicationSets that its sources declare
 */
record ArgoApplication(List<ArgoPart> parts, List<DeclaredObject> children) {
  static final String GROUP = "argoproj.io";
  private static final String LEFT_OUT = "Argo CD itself is left out. Remove it last.";
  private static final Pattern OTHER_TOOLS =
      Pattern.compile("(notifications\\.argoproj\\.io|argocd-image-updater\\.argoproj\\.io)/.*");

  /**
   * The spec of an Application, without its {@code clusterRef}.
   *
   * @param healthyAtOnce whether all of its objects are known to need no controller
   */
  record ArgoPart(ObjectNode spec, boolean healthyAtOnce) {}

  static boolean isFollowed(DeclaredObject object) {
    return object.is(GROUP, "Application") || object.is(GROUP, "ApplicationSet");
  }

  static ArgoApplication of(DeclaredObject declared, List<ArgoSource> sources, Remarks remarks) {
    TrackedFields fields = TrackedFields.specOf(declared);
    fields.skip(
        "source",
        "sources",
        "destination.server",
        "destination.name",
        "project",
        "info",
        "revisionHistoryLimit");
    ObjectNode head = Json.object();
    putText(head, "targetNamespace", fields.text("destination.namespace"), "default");
    putAny(head, "namespaceLabels", ArgoPolicy.namespaceLabels(fields, remarks));
    ObjectNode sync = ArgoPolicy.sync(fields, remarks);
    List<ObjectNode> ignored = ArgoPolicy.ignoreDifferences(fields, remarks);
    remarks.holdUnread(fields, remarks.subject());
    checkAnnotations(declared, remarks);
    List<ArgoPart> parts = new ArrayList<>();
    List<DeclaredObject> children = new ArrayList<>();
    for (ArgoSource source : sources) {
      Set<Exclusion> exclude = new LinkedHashSet<>(source.exclude());
      List<DeclaredObject> kept = new ArrayList<>();
      for (DeclaredObject object : source.objects()) {
        exclusionOf(object, remarks).ifPresentOrElse(exclude::add, () -> kept.add(object));
      }
      if (kept.stream()
          .anyMatch(
              object ->
                  !object.annotation("argocd.argoproj.io/hook").isEmpty()
                      || !object.annotation("helm.sh/hook").isEmpty())) {
        remarks.note(declared.title() + " has hooks. They run once when Slipway takes over.");
      }
      source.objects().stream().filter(ArgoApplication::isFollowed).forEach(children::add);
      if (source.source().at("/helm/chart").asText().equals("argo-cd")) {
        remarks.note(LEFT_OUT);
      } else if (!kept.isEmpty() || !source.fullyRead() || source.objects().isEmpty()) {
        ObjectNode spec = head.deepCopy().set("source", source.source());
        putAny(spec, "exclude", exclude);
        putAny(spec, "sync", sync);
        putAny(spec, "ignoreDifferences", ignored);
        parts.add(
            new ArgoPart(
                spec,
                source.fullyRead() && kept.stream().allMatch(DeclaredObject::isHealthyAtOnce)));
      }
    }
    if (parts.size() > 1) {
      remarks.note(
          "Each source of "
              + declared.title()
              + " is now an Application. If two declare one object, exclude it from the first.");
    }
    return new ArgoApplication(parts, children);
  }

  /** The rule that leaves out an object of Argo CD's own. */
  static Optional<Exclusion> exclusionOf(DeclaredObject object, Remarks remarks) {
    if (object.is(GROUP, "Rollout")) {
      throw new NotConvertible(
          "%s declares the Rollout %s of Argo Rollouts, which Slipway does not take over. Make it a Deployment, with spec.promotion."
              .formatted(object.file(), object.name()));
    }
    if (object.is(GROUP, "AppProject")) {
      remarks.note(
          "AppProjects are left out. Limit what an Application may apply with serviceAccountName, and who may change it with a token's roles.");
      for (String field :
          List.of(
              "syncWindows", "signatureKeys", "sourceIntegrity", "destinationServiceAccounts")) {
        if (!object.json().path("spec").path(field).isEmpty()) {
          remarks
              .part(object)
              .leftOver(
                  "spec."
                      + field
                      + " is not converted. Check that its Applications are safe without it.");
        }
      }
    }
    if (isFollowed(object) || object.is(GROUP, "AppProject")) {
      return Optional.of(new Exclusion(GROUP, object.kind(), null, null));
    }
    if (!object.label("argocd.argoproj.io/secret-type").isEmpty()
        || object.label("app.kubernetes.io/part-of").equals("argocd")) {
      remarks.note(LEFT_OUT);
      return Optional.of(object.identity());
    }
    return Optional.empty();
  }

  private static void checkAnnotations(DeclaredObject declared, Remarks remarks) {
    declared
        .json()
        .at("/metadata/annotations")
        .forEachEntry(
            (key, value) -> {
              Matcher tool = OTHER_TOOLS.matcher(key);
              if (tool.matches()) {
                remarks.leftOver(
                    "the annotations of "
                        + tool.group(1)
                        + " have no counterpart. Alert on Slipway's metrics, and update images in git.");
              }
            });
    if (declared.annotation("argocd.argoproj.io/skip-reconcile").equals("true")) {
      remarks.hold(
          "Argo CD does not reconcile it, so the cluster may differ from git. Check it with slipway diff.");
    }
  }
}
