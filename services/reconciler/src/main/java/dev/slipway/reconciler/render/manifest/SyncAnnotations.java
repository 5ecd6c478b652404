package dev.slipway.reconciler.render.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Excerpts;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.util.List;
import java.util.Set;

/** Reads the annotations that control an object's sync: Slipway's, and those of other tools. */
public final class SyncAnnotations {
  private static final String HELM_WEIGHT = "helm.sh/hook-weight";
  private static final List<String> WAVES =
      List.of("slipway.dev/wave", "argocd.argoproj.io/sync-wave", HELM_WEIGHT);
  private static final String IGNORED = "argocd.argoproj.io/ignore-differences";
  private static final String POINTERS = "jsonPointers";

  private SyncAnnotations() {}

  /** An unknown option is refused, since it may be a misspelt protection. */
  static Set<SyncOption> options(LocatedDocument located) {
    SyncOption.unknownIn(located.content())
        .ifPresent(
            setting -> {
              throw located.fault(
                  "has " + Excerpts.text(setting, 120) + ", which Slipway does not know",
                  "metadata");
            });
    return SyncOption.of(located.content());
  }

  /** Pointers to the fields that keep their live value. */
  static List<String> ignored(LocatedDocument located) {
    JsonNode text = annotations(located).path(IGNORED);
    if (!text.isTextual()) {
      return List.of();
    }
    JsonNode rules;
    try {
      rules =
          Documents.read(text.asText()).stream().map(Document::content).findFirst().orElse(text);
    } catch (UnreadableText e) {
      rules = text;
    }
    List<String> pointers = rules.path(POINTERS).valueStream().map(JsonNode::asText).toList();
    if (rules.size() != 1
        || pointers.isEmpty()
        || !pointers.stream().allMatch(pointer -> pointer.matches("/.+"))) {
      throw located.fault(
          "may only have " + POINTERS + ", a list such as [/spec/replicas]",
          "metadata",
          "annotations",
          IGNORED);
    }
    return pointers;
  }

  static int wave(LocatedDocument located) {
    for (String name : WAVES) {
      JsonNode wave = annotations(located).path(name);
      if (wave.isTextual()) {
        try {
          return Integer.parseInt(wave.asText().strip());
        } catch (NumberFormatException e) {
          // Helm treats an invalid weight as 0, and charts rely on that.
          if (name.equals(HELM_WEIGHT)) {
            return 0;
          }
          throw located.fault("must be a whole number", "metadata", "annotations", name);
        }
      }
    }
    return 0;
  }

  private static JsonNode annotations(LocatedDocument located) {
    return located.content().at("/metadata/annotations");
  }
}
