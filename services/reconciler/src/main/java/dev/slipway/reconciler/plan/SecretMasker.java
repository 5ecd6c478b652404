package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.fields.FieldPointers;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Manifest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Masks the values that charts have generated or read from Secrets, in messages and diffs. */
public final class SecretMasker {
  private final List<SyncPlan> plans = new CopyOnWriteArrayList<>();
  private final Set<String> lookedUp = ConcurrentHashMap.newKeySet();

  /** Returns the plan. */
  public SyncPlan add(Rendering rendering, SyncPlan plan) {
    if (rendering.chart() != null) {
      lookedUp.addAll(rendering.chart().lookedUp());
      plans.add(plan);
    }
    return plan;
  }

  public String masked(String message) {
    Set<String> secrets = new HashSet<>(lookedUp);
    plans.stream()
        .flatMap(plan -> plan.all().stream())
        .map(SyncPlan.Item::manifest)
        .filter(Manifest::holdsGenerated)
        .forEach(
            manifest ->
                secrets.addAll(GeneratedField.secretsIn(manifest.tree(), manifest.generated())));
    return secrets.isEmpty() ? message : new Redaction(secrets).masked(message);
  }

  /** The fields of an object, as it is wanted, that hold such a value. */
  public List<JsonPointer> fieldsOf(Manifest manifest, ObjectNode wanted) {
    Redaction read = new Redaction(lookedUp);
    return Stream.concat(
            manifest.generated().stream()
                .map(field -> FieldPointers.counterpart(manifest.tree(), field.pointer(), wanted)),
            FieldPointers.leaves(wanted, value -> value.isTextual() && read.isIn(value.asText()))
                .stream())
        .toList();
  }
}
