package dev.slipway.reconciler.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** The annotations by which an object steers its own sync: Slipway's, and those of other tools. */
public final class SyncAnnotations {
  private static final String HELM_WEIGHT = "helm.sh/hook-weight";
  private static final List<String> WAVES =
      List.of("slipway.dev/wave", "argocd.argoproj.io/sync-wave", HELM_WEIGHT);
  private static final String ARGO_OPTIONS = "argocd.argoproj.io/sync-options";

  private record Setting(String annotation, String value) {
    boolean isIn(JsonNode object) {
      return Stream.of(annotations(object).path(annotation).asText().split(",", -1))
          .anyMatch(part -> part.strip().equalsIgnoreCase(value));
    }
  }

  private static final List<Setting> KEEP =
      List.of(
          new Setting("slipway.dev/prune", "false"),
          new Setting(ARGO_OPTIONS, "Prune=false"),
          new Setting(ARGO_OPTIONS, "Delete=false"),
          new Setting("kustomize.toolkit.fluxcd.io/prune", "disabled"),
          new Setting("helm.sh/resource-policy", "keep"));
  private static final Setting REPLACE = new Setting("slipway.dev/replace", "true");
  private static final List<Setting> REPLACE_IN_OTHERS_WORDS =
      List.of(
          new Setting(ARGO_OPTIONS, "Force=true"),
          new Setting("kustomize.toolkit.fluxcd.io/force", "enabled"));

  private SyncAnnotations() {}

  /** Whether the object asks never to be deleted. */
  public static boolean keeps(JsonNode object) {
    return KEEP.stream().anyMatch(setting -> setting.isIn(object));
  }

  public static boolean isHook(JsonNode object) {
    return HookAnnotations.anyIn(annotations(object));
  }

  /**
   * Whether the object asks to be made anew when a field cannot be changed. One that holds data, or
   * asks never to be deleted, must ask in Slipway's words. Argo CD's {@code Replace=true} does not
   * count, since it deletes nothing there.
   */
  public static boolean replaces(JsonNode object, boolean holdsData) {
    return REPLACE.isIn(object)
        || (!holdsData
            && !keeps(object)
            && REPLACE_IN_OTHERS_WORDS.stream().anyMatch(setting -> setting.isIn(object)));
  }

  static int wave(Place place) {
    for (String name : WAVES) {
      JsonNode wave = annotations(place.content()).path(name);
      if (wave.isTextual()) {
        try {
          return Integer.parseInt(wave.asText().strip());
        } catch (NumberFormatException e) {
          // Helm takes any other weight for 0, so charts that have one work there.
          if (name.equals(HELM_WEIGHT)) {
            return 0;
          }
          throw place.fault("must be a whole number", "metadata", "annotations", name);
        }
      }
    }
    return 0;
  }

  private static JsonNode annotations(JsonNode object) {
    return object.path("metadata").path("annotations");
  }
}
