package dev.slipway.reconciler.render.manifest;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Excerpts;
import dev.slipway.reconciler.render.manifest.Hook.Occasion;
import dev.slipway.reconciler.render.manifest.Hook.Phase;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the hook annotations of Slipway, Argo CD and Helm. */
public final class HookAnnotations {
  private static final String HELM = "helm.sh/hook";

  private record Event(Phase phase, Set<Occasion> occasions) {
    static Event always(Phase phase) {
      return new Event(phase, EnumSet.allOf(Occasion.class));
    }

    static Event on(Occasion occasion, Phase phase) {
      return new Event(phase, Set.of(occasion));
    }
  }

  /** One tool's annotation and its values. A hook with a value in {@code never} is not run. */
  private record Dialect(String annotation, Map<String, Event> events, Set<String> never) {}

  private static final List<Dialect> DIALECTS =
      List.of(
          new Dialect(
              "slipway.dev/hook",
              Stream.of(Phase.values()).collect(toMap(Phase::toString, Event::always)),
              Set.of()),
          new Dialect(
              "argocd.argoproj.io/hook",
              Map.of(
                  "PreSync",
                  Event.always(Phase.PRE_SYNC),
                  "Sync",
                  Event.always(Phase.SYNC),
                  "PostSync",
                  Event.always(Phase.POST_SYNC),
                  "SyncFail",
                  Event.always(Phase.ON_FAILURE),
                  "PreDelete",
                  Event.always(Phase.PRE_DELETE),
                  "PostDelete",
                  Event.always(Phase.POST_DELETE)),
              Set.of("Skip")),
          new Dialect(
              HELM,
              Map.of(
                  "pre-install", Event.on(Occasion.INSTALL, Phase.PRE_SYNC),
                  "post-install", Event.on(Occasion.INSTALL, Phase.POST_SYNC),
                  "pre-upgrade", Event.on(Occasion.UPGRADE, Phase.PRE_SYNC),
                  "post-upgrade", Event.on(Occasion.UPGRADE, Phase.POST_SYNC),
                  "pre-rollback", Event.on(Occasion.ROLLBACK, Phase.PRE_SYNC),
                  "post-rollback", Event.on(Occasion.ROLLBACK, Phase.POST_SYNC),
                  "pre-delete", Event.always(Phase.PRE_DELETE),
                  "post-delete", Event.always(Phase.POST_DELETE)),
              Set.of("test", "test-success", "test-failure", "crd-install")));

  private static final String OWN_POLICY = "slipway.dev/hook-delete-policy";
  private static final Set<String> OWN_POLICIES =
      Set.of("hook-succeeded", "hook-failed", "before-hook-creation");
  private static final List<String> POLICIES =
      List.of(OWN_POLICY, "argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy");

  private HookAnnotations() {}

  public static boolean isHook(JsonNode object) {
    return DIALECTS.stream()
        .anyMatch(dialect -> object.at("/metadata/annotations").has(dialect.annotation()));
  }

  /** Null for an ordinary object. Of several tools' annotations, the first counts. */
  static @Nullable Hook read(LocatedDocument located) {
    JsonNode annotations = located.content().at("/metadata/annotations");
    for (Dialect dialect : DIALECTS) {
      if (annotations.has(dialect.annotation())) {
        if (annotations.has(OWN_POLICY)
            && !OWN_POLICIES.containsAll(words(annotations, OWN_POLICY))) {
          throw located.fault(
              "must be of " + listed(OWN_POLICIES), "metadata", "annotations", OWN_POLICY);
        }
        Set<String> policies =
            POLICIES.stream().flatMap(name -> words(annotations, name).stream()).collect(toSet());
        return new Hook(
            occasions(dialect, words(annotations, dialect.annotation()), located),
            dialect.annotation().equals(HELM),
            policies.contains("hook-succeeded") || policies.contains("HookSucceeded"),
            policies.contains("hook-failed") || policies.contains("HookFailed"));
      }
    }
    return null;
  }

  /** Argo CD allows {@code generateName} for a hook, but a result needs a fixed name. */
  static void nameIfGenerated(LocatedDocument located) {
    if (located.content().path("metadata") instanceof ObjectNode metadata
        && !metadata.hasNonNull("name")
        && metadata.path("generateName").isTextual()
        && read(located) != null) {
      metadata.put("name", metadata.remove("generateName").asText() + "hook");
    }
  }

  private static Map<Phase, Set<Occasion>> occasions(
      Dialect dialect, List<String> words, LocatedDocument located) {
    Map<Phase, Set<Occasion>> occasions = new EnumMap<>(Phase.class);
    for (String word : words) {
      Event event = dialect.events().get(word);
      if (event != null) {
        occasions
            .computeIfAbsent(event.phase(), unused -> EnumSet.noneOf(Occasion.class))
            .addAll(event.occasions());
      } else if (!dialect.never().contains(word)) {
        throw located.fault(
            "must be of " + listed(dialect.events().keySet()) + ", not " + Excerpts.text(word, 40),
            "metadata",
            "annotations",
            dialect.annotation());
      }
    }
    return occasions;
  }

  private static List<String> words(JsonNode annotations, String name) {
    String text = annotations.path(name).asText();
    // Helm ignores the case of these values.
    String folded = name.startsWith("helm.sh/") ? text.toLowerCase(Locale.ROOT) : text;
    return Stream.of(folded.split(",", -1)).map(String::strip).toList();
  }

  private static String listed(Set<String> words) {
    return String.join(", ", new TreeSet<>(words));
  }
}
