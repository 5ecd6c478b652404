package dev.slipway.addons.history;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One release's Secrets in its cluster, and the repairs that Helm has no command for. */
public record ReleaseRecords(Target target, String namespace, String name) {
  private static final int FAILED_INSTALLS_KEPT = 10;

  /** Reads the history, and watches it. */
  public History read() {
    var secrets =
        target
            .client()
            .secrets()
            .inNamespace(namespace)
            .withLabels(Map.of("owner", "helm", "name", name));
    List<Revision> revisions =
        secrets.list().getItems().stream()
            .map(Revision::new)
            .sorted(Comparator.comparingInt(Revision::number))
            .toList();
    target.watch("release " + namespace + "/" + name, secrets);
    return new History(revisions);
  }

  /**
   * Frees a release from a dead operation and keeps its record. It throws if the revision has
   * changed.
   */
  public void markFailed(Revision revision) {
    target.client().resource(revision.asFailed()).update();
  }

  /**
   * Helm bounds the history on upgrade, but not on install. A record goes only if it lists no
   * object of its own.
   */
  public void trimFailedInstalls(History history) {
    List<Revision> revisions = history.revisions();
    for (Revision old :
        revisions.subList(0, Math.max(0, revisions.size() - FAILED_INSTALLS_KEPT + 1))) {
      if (old.is(Revision.FAILED)
          && Set.copyOf(history.latest().orElseThrow().objects()).containsAll(old.objects())) {
        target.client().resource(old.secret()).delete();
      }
    }
  }

  /** Deletes the release's objects that only failed or interrupted revisions left behind. */
  public void deleteOrphans(History history, Runnable beforeDeleting) {
    List<Revision> suspects = history.possiblyOrphaning();
    if (suspects.isEmpty()) {
      return;
    }
    Set<String> wanted =
        history.latest().orElseThrow().objects().stream().map(this::identity).collect(toSet());
    for (ObjectName object :
        suspects.stream().flatMap(revision -> revision.objects().stream()).distinct().toList()) {
      if (!wanted.contains(identity(object))) {
        target
            .read(object)
            .filter(this::mayDelete)
            .ifPresent(
                live -> {
                  beforeDeleting.run();
                  target.delete(object, live);
                });
      }
    }
  }

  /**
   * The objects that an uninstall would delete, although they now say that they are not this
   * release's or are to be kept. Helm goes by its manifest, and does not look at them.
   */
  public List<String> claimedByOthers(Revision revision) {
    return revision.manifestsByName().entrySet().stream()
        .filter(manifest -> !isKept(manifest.getValue()))
        .map(Map.Entry::getKey)
        .filter(object -> target.read(object).filter(live -> !mayDelete(live)).isPresent())
        .map(target::describe)
        .sorted()
        .toList();
  }

  // An object stays the same under another API version, or with a namespace that its kind ignores.
  private String identity(ObjectName object) {
    return object.groupKind() + " " + target.describe(object);
  }

  private boolean mayDelete(JsonNode live) {
    JsonNode annotations = live.at("/metadata/annotations");
    return annotations.path(Revision.RELEASE_NAME_ANNOTATION).asText().equals(name)
        && annotations.path(Revision.RELEASE_NAMESPACE_ANNOTATION).asText().equals(namespace)
        && !isKept(live);
  }

  private static boolean isKept(JsonNode object) {
    JsonNode policy = object.at("/metadata/annotations").path("helm.sh/resource-policy");
    return policy.asText().strip().equalsIgnoreCase("keep");
  }
}
