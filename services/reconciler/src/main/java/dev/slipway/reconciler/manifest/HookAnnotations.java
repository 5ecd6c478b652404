package dev.slipway.reconciler.manifest;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.reconciler.manifest.Hook.Phase;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what makes an object a hook, in Slipway's, Argo CD's or Helm's words. */
final class HookAnnotations {
  /** The words of one tool. {@code never} are its occasions that Slipway does not have. */
  private record Dialect(String annotation, Map<String, Phase> phases, Set<String> never) {}

  private static final List<Dialect> DIALECTS =
      List.of(
          new Dialect(
              "slipway.dev/hook",
              Map.of(
                  "pre-sync",
                  Phase.PRE_SYNC,
                  "post-sync",
                  Phase.POST_SYNC,
                  "on-failure",
                  Phase.ON_FAILURE),
              Set.of()),
          new Dialect(
              "argocd.argoproj.io/hook",
              Map.of(
                  "PreSync",
                  Phase.PRE_SYNC,
                  "PostSync",
                  Phase.POST_SYNC,
                  "SyncFail",
                  Phase.ON_FAILURE),
              Set.of("Skip", "PreDelete", "PostDelete")),
          new Dialect(
              "helm.sh/hook",
              Map.of(
                  "pre-install", Phase.PRE_SYNC,
                  "pre-upgrade", Phase.PRE_SYNC,
                  "post-install", Phase.POST_SYNC,
                  "post-upgrade", Phase.POST_SYNC),
              Set.of(
                  "test",
                  "test-success",
                  "test-failure",
                  "pre-delete",
                  "post-delete",
                  "pre-rollback",
                  "post-rollback",
                  "crd-install")));

  private static final String OWN_POLICY = "slipway.dev/hook-delete-policy";
  private static final Set<String> OWN_POLICIES =
      Set.of("hook-succeeded", "hook-failed", "before-hook-creation");
  private static final List<String> POLICIES =
      List.of(OWN_POLICY, "argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy");

  private HookAnnotations() {}

  static boolean anyIn(JsonNode annotations) {
    return DIALECTS.stream().anyMatch(dialect -> annotations.has(dialect.annotation()));
  }

  /** Null for an ordinary object. Of several tools' annotations, the first counts. */
  static @Nullable Hook read(Place place) {
    JsonNode annotations = place.content().at("/metadata/annotations");
    for (Dialect dialect : DIALECTS) {
      if (annotations.has(dialect.annotation())) {
        if (annotations.has(OWN_POLICY)
            && !OWN_POLICIES.containsAll(words(annotations, OWN_POLICY))) {
          throw place.fault(
              "must be of " + listed(OWN_POLICIES), "metadata", "annotations", OWN_POLICY);
        }
        Set<String> policies =
            POLICIES.stream().flatMap(name -> words(annotations, name).stream()).collect(toSet());
        return new Hook(
            phases(dialect, words(annotations, dialect.annotation()), place),
            policies.contains("hook-succeeded") || policies.contains("HookSucceeded"),
            policies.contains("hook-failed") || policies.contains("HookFailed"));
      }
    }
    return null;
  }

  /** Argo CD lets a hook leave its name to the server, but a result needs one that lasts. */
  static void nameIfGenerated(Place place) {
    if (place.content().path("metadata") instanceof ObjectNode metadata
        && !metadata.hasNonNull("name")
        && metadata.path("generateName").isTextual()
        && read(place) != null) {
      metadata.put("name", metadata.remove("generateName").asText() + "hook");
    }
  }

  private static Set<Phase> phases(Dialect dialect, List<String> words, Place place) {
    Set<Phase> phases = EnumSet.noneOf(Phase.class);
    for (String word : words) {
      Phase phase = dialect.phases().get(word);
      if (phase != null) {
        phases.add(phase);
      } else if (!dialect.never().contains(word)) {
        throw place.fault(
            "must be of " + listed(dialect.phases().keySet()),
            "metadata",
            "annotations",
            dialect.annotation());
      }
    }
    return phases;
  }

  private static List<String> words(JsonNode annotations, String name) {
    String text = annotations.path(name).asText();
    // Helm reads its words in any case.
    String folded = name.startsWith("helm.sh/") ? text.toLowerCase(Locale.ROOT) : text;
    return Stream.of(folded.split(",", -1)).map(String::strip).toList();
  }

  private static String listed(Set<String> words) {
    return String.join(", ", new TreeSet<>(words));
  }
}
