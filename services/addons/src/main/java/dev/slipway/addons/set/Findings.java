package dev.slipway.addons.set;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.diagnosis.Diagnostics;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.HiddenValues;
import dev.slipway.addons.release.Note;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetStatus.Diagnosis;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Keeps one diagnosis for each failure. It is taken when the failure is new, so that a status does
 * not change on every pass.
 */
final class Findings {
  private static final int MOST_KEPT = 5;
  private static final Pattern SYMPTOM =
      Pattern.compile(
          "(?i)not ready|timed out|deadline exceeded|did not finish|\\bhooks?\\b|failed (pre|post)-|(pre|post)-\\w+ ");

  /** A diagnosis, with the digest of the failure that it is about. */
  public record Finding(String failure, Diagnosis diagnosis) {}

  private Findings() {}

  static void update(
      Progress progress,
      Blueprint blueprint,
      Map<ApplyRef, StepState> states,
      Target target,
      Set<String> secrets) {
    Map<String, Finding> current = new LinkedHashMap<>();
    HiddenValues hidden = null;
    for (Map.Entry<ApplyRef, StepState> step : states.entrySet()) {
      if (step.getValue() instanceof StepState.Failed state && current.size() < MOST_KEPT) {
        ApplyRef ref = step.getKey();
        String failure = Digests.of(List.of(state.reason(), state.message()));
        Finding known = progress.findings.get(ref.key());
        if (known == null || !known.failure().equals(failure)) {
          if (hidden == null) {
            hidden = hiddenValues(progress, blueprint, target, secrets);
          }
          boolean symptom =
              Set.of("TimedOut", "HelmFailed").contains(state.reason())
                  && SYMPTOM.matcher(state.message()).find();
          List<String> lines =
              new Diagnostics(target.api(), namespacesOf(ref, blueprint, progress))
                  .of(state.message(), !symptom, hidden.texts(), hidden.complete());
          known =
              new Finding(
                  failure,
                  new Diagnosis(ref.key(), Instant.now().truncatedTo(ChronoUnit.SECONDS), lines));
        }
        current.put(ref.key(), known);
      }
    }
    progress.findings = current;
  }

  /** It unpacks every record of the set, so it is done only for a new diagnosis. */
  private static HiddenValues hiddenValues(
      Progress progress, Blueprint blueprint, Target target, Set<String> known) {
    HiddenValues hidden = new HiddenValues(known);
    for (Note note : progress.notes) {
      if (note.object == null) {
        hidden.addRelease(
            target, note, blueprint.find(note.ref()).map(item -> ((Item.Chart) item).recipe()));
      }
    }
    return hidden;
  }

  private static List<String> namespacesOf(ApplyRef ref, Blueprint blueprint, Progress progress) {
    List<String> namespaces = new ArrayList<>();
    progress.find(ref).ifPresent(note -> namespaces.add(note.namespace));
    Item item = blueprint.find(ref).orElse(null);
    if (item instanceof Item.Wait wait) {
      wait.objects().forEach(object -> namespaces.add(object.namespace()));
      wait.needs()
          .forEach(need -> progress.find(need).ifPresent(note -> namespaces.add(note.namespace)));
      if (wait.allNodes()) {
        namespaces.add("kube-system");
      }
    } else if (item instanceof Item.Chart chart) {
      chart
          .recipe()
          .release()
          .waitFor()
          .forEach(object -> namespaces.add(requireNonNullElse(object.namespace(), "")));
    }
    return namespaces;
  }
}
