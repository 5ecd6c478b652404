package dev.slipway.cli.importer.argocd;

import static dev.slipway.cli.importer.ImportedSpec.putText;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Converts how an Argo CD Application is synced: its syncPolicy and ignoreDifferences. */
final class ArgoPolicy {
  /** Slipway always does these, or has no need of them. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile(
          "(CreateNamespace|ServerSideApply|ClientSideApplyMigration|PruneLast|PrunePropagationPolicy|ApplyOutOfSyncOnly"
              + "|RespectIgnoreDifferences|SkipDryRunOnMissingResource|FailOnSharedResource)=.*|(Validate|Prune|Delete)=true|(Replace|Force)=false");

  private static final Pattern JQ_STEP =
      Pattern.compile("\\.(\\w+)|\\.?\\[(\\d+)]|\\.?\\[\"([^\"\\\\]+)\"]|\\.\"([^\"\\\\]+)\"");

  private ArgoPolicy() {}

  static ObjectNode namespaceLabels(TrackedFields spec, Remarks remarks) {
    TrackedFields metadata = spec.at("syncPolicy.managedNamespaceMetadata");
    JsonNode labels = metadata.take("labels");
    boolean annotated = metadata.skip("annotations");
    // Argo CD uses this metadata only for a namespace that it may create.
    if (!spec.texts("syncPolicy.syncOptions").contains("CreateNamespace=true")) {
      return Json.object();
    }
    if (annotated) {
      remarks.leftOver(
          "Slipway sets only labels on the target namespace. For its annotations, declare the Namespace in the source.");
    }
    return labels instanceof ObjectNode mapping ? mapping : Json.object();
  }

  static ObjectNode sync(TrackedFields spec, Remarks remarks) {
    TrackedFields policy = spec.at("syncPolicy");
    policy.skip("retry", "automated.allowEmpty");
    boolean automated =
        policy.exists("automated") && !policy.text("automated.enabled").equals("false");
    boolean prune = policy.flag("automated.prune") && automated;
    boolean selfHeal = policy.flag("automated.selfHeal") && automated;
    for (String option : policy.texts("syncOptions")) {
      if (option.matches("Prune=(false|confirm)")) {
        prune = false;
      } else if (option.matches("Delete=(false|confirm)")) {
        remarks.leftOver(
            "Slipway reads "
                + option
                + " only on an object. Annotate the objects, or delete the Application with --orphan.");
      } else if (!WITHOUT_EFFECT.matcher(option).matches()) {
        remarks.leftOver(
            "the sync option "
                + option
                + " has no counterpart for a whole Application. Set it on the objects that need it.");
      }
    }
    ObjectNode sync = Json.object();
    if (!prune) {
      sync.put("prune", false);
    }
    if (!selfHeal) {
      sync.put("selfHeal", false);
    }
    return automated ? sync : sync.put("manual", true);
  }

  static List<ObjectNode> ignoreDifferences(TrackedFields spec, Remarks remarks) {
    List<ObjectNode> rules = new ArrayList<>();
    for (TrackedFields rule : spec.each("ignoreDifferences")) {
      ObjectNode converted = Json.object();
      Stream.of("group", "kind", "namespace", "name")
          .forEach(field -> putText(converted, field, rule.text(field), "*"));
      List<String> pointers = new ArrayList<>(rule.texts("jsonPointers"));
      for (String expression : rule.texts("jqPathExpressions")) {
        pointerOf(expression)
            .ifPresentOrElse(
                pointers::add,
                () ->
                    remarks.hold(
                        "ignoreDifferences takes no jq expression such as "
                            + expression
                            + ". Write JSON pointers."));
      }
      if (rule.skip("managedFieldsManagers")) {
        remarks.hold(
            "ignoreDifferences takes no managedFieldsManagers. Write JSON pointers for the declared fields that they change, if there are any.");
      }
      if (!pointers.isEmpty() && !converted.has("kind")) {
        remarks.hold(
            "ignoreDifferences needs a kind. Write a rule for each kind that has "
                + pointers.get(0)
                + ".");
      } else if (!pointers.isEmpty()) {
        rules.add(converted.set("jsonPointers", Json.tree(pointers)));
      }
    }
    return rules;
  }

  /** The pointer for a jq expression that is a plain path. */
  private static Optional<String> pointerOf(String expression) {
    StringBuilder pointer = new StringBuilder();
    Matcher step = JQ_STEP.matcher(expression);
    for (int at = 0; at < expression.length(); at = step.end()) {
      if (!step.region(at, expression.length()).lookingAt()) {
        return Optional.empty();
      }
      IntStream.rangeClosed(1, step.groupCount())
          .mapToObj(step::group)
          .filter(Objects::nonNull)
          .forEach(name -> pointer.append('/').append(name.replace("~", "~0").replace("/", "~1")));
    }
    return Optional.of(pointer.toString());
  }
}
