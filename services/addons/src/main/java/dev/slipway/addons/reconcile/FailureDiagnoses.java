package dev.slipway.addons.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.diagnosis.ClusterDiagnostics;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.AddonPlan;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.AddonProgress.StepDiagnosis;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.addons.release.SensitiveValues;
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
 * Keeps one diagnosis for each failed step. It is taken once, when the failure is new, so that the
 * status does not change with every run.
 */
final class FailureDiagnoses {
  private static final int MAX_DIAGNOSES = 5;
  private static final Pattern SYMPTOM =
      Pattern.compile(
          "(?i)not ready|timed out|deadline exceeded|did not finish|\\bhooks?\\b|failed (pre|post)-|(pre|post)-\\w+ ");

  private FailureDiagnoses() {}

  static void update(StepContext context, Map<ApplyRef, StepState> states) {
    AddonProgress progress = context.progress();
    AddonPlan plan = context.desired().plan();
    TargetCluster target = context.target();
    Map<String, StepDiagnosis> current = new LinkedHashMap<>();
    SensitiveValues hidden = null;
    for (Map.Entry<ApplyRef, StepState> step : states.entrySet()) {
      if (step.getValue() instanceof StepState.Failed state && current.size() < MAX_DIAGNOSES) {
        ApplyRef ref = step.getKey();
        String failure = Digests.of(List.of(state.why().reason(), state.message()));
        StepDiagnosis known = progress.diagnoses.get(ref.key());
        if (known == null || !known.failure().equals(failure)) {
          if (hidden == null) {
            hidden = hiddenValues(progress, plan, target, context.secretValues());
          }
          boolean symptom =
              (state.why().is(AddonReason.TIMED_OUT) || state.why().is(AddonReason.HELM_FAILED))
                  && SYMPTOM.matcher(state.message()).find();
          List<String> lines =
              new ClusterDiagnostics(target.api(), namespacesOf(ref, plan, progress))
                  .of(state.message(), !symptom, hidden.texts(), hidden.complete());
          known =
              new StepDiagnosis(
                  failure,
                  new Diagnosis(ref.key(), Instant.now().truncatedTo(ChronoUnit.SECONDS), lines));
        }
        current.put(ref.key(), known);
      }
    }
    progress.diagnoses = current;
  }

  /** This unpacks every Helm revision of the set, so it is done only for a new diagnosis. */
  private static SensitiveValues hiddenValues(
      AddonProgress progress, AddonPlan plan, TargetCluster target, Set<String> known) {
    SensitiveValues hidden = new SensitiveValues(known);
    for (TrackedItem tracked : progress.items) {
      if (tracked.object == null) {
        hidden.addRelease(
            target,
            tracked,
            plan.find(tracked.ref()).map(item -> ((PlanItem.Chart) item).definition()));
      }
    }
    return hidden;
  }

  private static List<String> namespacesOf(ApplyRef ref, AddonPlan plan, AddonProgress progress) {
    List<String> namespaces = new ArrayList<>();
    progress.find(ref).ifPresent(tracked -> namespaces.add(tracked.namespace));
    PlanItem item = plan.find(ref).orElse(null);
    if (item instanceof PlanItem.Wait wait) {
      wait.objects().forEach(object -> namespaces.add(object.namespace()));
      wait.needs()
          .forEach(
              need -> progress.find(need).ifPresent(tracked -> namespaces.add(tracked.namespace)));
      if (wait.allNodes()) {
        namespaces.add("kube-system");
      }
    } else if (item instanceof PlanItem.Chart chart) {
      chart
          .definition()
          .release()
          .waitFor()
          .forEach(object -> namespaces.add(requireNonNullElse(object.namespace(), "")));
    }
    return namespaces;
  }
}
