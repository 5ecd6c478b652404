package dev.slipway.addons.set;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.diagnosis.Diagnostics;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.AddonSetStatus.Diagnosis;
import io.fabric8.kubernetes.client.KubernetesClient;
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
      KubernetesClient client,
      Set<String> secrets) {
    Map<String, Finding> current = new LinkedHashMap<>();
    states.forEach(
        (ref, state) -> {
          if (state instanceof StepState.Failed && current.size() < MOST_KEPT) {
            String failure = Digests.of(List.of(state.reason(), state.message()));
            Finding known = progress.findings.get(ref.key());
            if (known == null || !known.failure().equals(failure)) {
              boolean symptom =
                  Set.of("TimedOut", "HelmFailed").contains(state.reason())
                      && SYMPTOM.matcher(state.message()).find();
              List<String> lines =
                  new Diagnostics(client, namespacesOf(ref, blueprint, progress))
                      .of(state.message(), !symptom, secrets);
              known =
                  new Finding(
                      failure,
                      new Diagnosis(
                          ref.key(), Instant.now().truncatedTo(ChronoUnit.SECONDS), lines));
            }
            current.put(ref.key(), known);
          }
        });
    progress.findings = current;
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
