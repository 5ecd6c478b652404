package dev.slipway.kube.fields;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * The sync options that an object can carry, in Slipway's, Helm's, Argo CD's or Flux's spelling.
 * Each is read from annotations and labels, ignoring case.
 */
public enum SyncOption {
  /** It is never deleted. */
  KEEP(
      "slipway.dev/prune: false",
      "helm.sh/resource-policy: keep",
      "argocd.argoproj.io/sync-options: Prune=false",
      "argocd.argoproj.io/sync-options: Delete=false",
      "kustomize.toolkit.fluxcd.io/prune: disabled",
      "kustomize.toolkit.fluxcd.io/reconcile: disabled",
      "kustomize.toolkit.fluxcd.io/ssa: Ignore"),
  /** It is deleted only after approval. */
  CONFIRM(
      "argocd.argoproj.io/sync-options: Prune=confirm",
      "argocd.argoproj.io/sync-options: Delete=confirm"),
  /** It is neither made nor changed. */
  SKIP(
      "kustomize.toolkit.fluxcd.io/reconcile: disabled",
      "kustomize.toolkit.fluxcd.io/ssa: Ignore",
      "config.kubernetes.io/local-config: true"),
  /** It is made if it is missing, and never changed. */
  CREATE_ONLY("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"),
  /** Fields that people add to it stay. */
  MERGE("kustomize.toolkit.fluxcd.io/ssa: Merge"),
  /** A new manifest is applied, but drift is not undone. */
  NO_HEALING("helm.toolkit.fluxcd.io/driftDetection: disabled"),
  /** Nothing waits for its health. */
  NO_HEALTH("argocd.argoproj.io/ignore-healthcheck: true"),
  /** It may stay undeclared without making its Application out of sync. */
  MAY_BE_EXTRANEOUS("argocd.argoproj.io/compare-options: IgnoreExtraneous"),
  /** Fields that its kind does not have are dropped, and not refused. */
  NO_VALIDATION("argocd.argoproj.io/sync-options: Validate=false"),
  /** It is made anew if a field cannot be changed. */
  REPLACE("slipway.dev/replace: true"),
  /** The same, unless it is to be kept. Argo CD's {@code Replace=true} deletes nothing there. */
  FORCE(
      "argocd.argoproj.io/sync-options: Force=true", "kustomize.toolkit.fluxcd.io/force: enabled");

  private static final String ARGO_OPTIONS = "argocd.argoproj.io/sync-options";

  /** The values that select no option. Any other value of these keys is unknown. */
  private static final Map<String, List<String>> NEUTRAL =
      Map.of(
          "slipway.dev/prune", List.of("true"),
          "slipway.dev/replace", List.of("false"),
          "kustomize.toolkit.fluxcd.io/prune", List.of("enabled"),
          "kustomize.toolkit.fluxcd.io/reconcile", List.of("enabled"),
          "kustomize.toolkit.fluxcd.io/force", List.of("disabled"),
          "kustomize.toolkit.fluxcd.io/ssa", List.of("override"),
          "kustomize.toolkit.fluxcd.io/decrypt", List.of("enabled"),
          "helm.toolkit.fluxcd.io/driftDetection", List.of("enabled"));

  private static final Map<String, Map<String, Set<SyncOption>>> BY_KEY_AND_WORD = index();

  // The lists are never changed.
  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> spellings;

  SyncOption(String... spellings) {
    this.spellings = List.of(spellings);
  }

  /** Those of a manifest or of a live object. */
  public static Set<SyncOption> of(JsonNode object) {
    Set<SyncOption> options = EnumSet.noneOf(SyncOption.class);
    forEachWord(
        object,
        (key, word) ->
            options.addAll(
                BY_KEY_AND_WORD.getOrDefault(key, Map.of()).getOrDefault(word, Set.of())));
    return options.isEmpty() ? Set.of() : options;
  }

  public boolean isIn(JsonNode object) {
    return of(object).contains(this);
  }

  /** The first setting that looks like a protection but is not understood, as {@code key: word}. */
  public static Optional<String> unknownIn(JsonNode object) {
    List<String> unknown = new ArrayList<>();
    forEachWord(
        object,
        (key, word) -> {
          boolean closed =
              NEUTRAL.containsKey(key)
                  || (key.equals(ARGO_OPTIONS) && word.matches("(prune|delete)(=(?!true$).*)?"));
          if (closed
              && !NEUTRAL.getOrDefault(key, List.of()).contains(word)
              && !BY_KEY_AND_WORD.getOrDefault(key, Map.of()).containsKey(word)) {
            unknown.add(key + ": " + word);
          }
        });
    return unknown.stream().findFirst();
  }

  private static void forEachWord(JsonNode object, BiConsumer<String, String> action) {
    for (String map : List.of("annotations", "labels")) {
      for (Map.Entry<String, JsonNode> entry : object.path("metadata").path(map).properties()) {
        if (BY_KEY_AND_WORD.containsKey(entry.getKey()) || NEUTRAL.containsKey(entry.getKey())) {
          Stream.of(normalised(entry.getValue().asText("")).split(",", -1))
              .filter(word -> !word.isEmpty())
              .forEach(word -> action.accept(entry.getKey(), word));
        }
      }
    }
  }

  private static String normalised(String text) {
    return text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
  }

  private static Map<String, Map<String, Set<SyncOption>>> index() {
    Map<String, Map<String, Set<SyncOption>>> index = new HashMap<>();
    for (SyncOption option : values()) {
      for (String spelling : option.spellings) {
        String[] parts = spelling.split(": ", 2);
        index
            .computeIfAbsent(parts[0], unused -> new HashMap<>())
            .computeIfAbsent(normalised(parts[1]), unused -> new HashSet<>())
            .add(option);
      }
    }
    return index;
  }
}
