package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.apply.ObjectDiff;
import dev.slipway.kube.fields.FieldPointers;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Json;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Manifest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Masks the values that come from Secrets, or that charts have generated, in messages and diffs.
 */
public final class SecretMasker {
  /** A field's name, or a key of a tool's own. */
  private static final Pattern NO_SECRET =
      Pattern.compile(
          "[a-z][A-Za-z]*|([a-z.]+\\.)?(slipway\\.dev|kubernetes\\.io|fluxcd\\.io|argoproj\\.io)/[-a-z]+");

  private static final String WITHHELD =
      "the details are withheld, since the source has values from a Secret";

  private final List<SyncPlan> plans = new CopyOnWriteArrayList<>();
  private final Set<String> lookedUp = ConcurrentHashMap.newKeySet();

  private final Set<String> given = ConcurrentHashMap.newKeySet();

  /** Whether a chart got such values. It may have transformed them, so no mask can be trusted. */
  private volatile boolean transformed;

  /** Returns the plan. */
  public SyncPlan add(Rendering rendering, SyncPlan plan) {
    lookedUp.addAll(rendering.secrets());
    given.addAll(rendering.secrets());
    if (rendering.chart() != null) {
      lookedUp.addAll(rendering.chart().lookedUp());
      plans.add(plan);
      if (!rendering.secrets().isEmpty()) {
        transformed = true;
      }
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
    // The API server puts quotes around what it was sent.
    String shown = transformed ? message.replaceAll("\"(?:[^\"\\\\]++|\\\\.)*+\"", "***") : message;
    return secrets.isEmpty() ? shown : new Redaction(secrets).masked(shown);
  }

  /**
   * For what Kubernetes says of a Pod. With values from Secrets only the summary is shown, since a
   * Pod or an event may still hold an earlier value.
   */
  public String maskedOr(String message, String summary) {
    if (given.isEmpty()) {
      return masked(message);
    }
    return summary.isEmpty() ? WITHHELD : masked(summary) + "; " + WITHHELD;
  }

  /** A controller's message may quote the object. */
  public Health masked(Health health) {
    return given.isEmpty() || health.message().isEmpty()
        ? health
        : new Health(
            health.state(), transformed ? WITHHELD : new Redaction(given).masked(health.message()));
  }

  /** A diff that shows no such value, nor one that the live object has from an earlier Secret. */
  public String diff(Manifest manifest, @Nullable ObjectNode live, ObjectNode wanted) {
    if (transformed) {
      return ObjectDiff.between(live, wanted, List.of()).isEmpty() ? "" : WITHHELD;
    }
    List<JsonPointer> hidden = fieldsOf(manifest, wanted);
    if (live == null
        || !(Manifest.isSalted(OwnerMark.manifestDigest(live))
            || Manifest.isSalted(manifest.digest()))) {
      return masked(ObjectDiff.between(live, wanted, hidden), manifest);
    }
    // Nothing says which of its fields held one, so no value that goes away is shown.

    Set<String> staying = Redaction.scalarsOf(wanted);
    Set<String> keys = new HashSet<>();
    FieldPointers.leaves(wanted, JsonNode::isValueNode)
        .forEach(field -> keys.addAll(stepsOf(field)));
    ObjectNode before = (ObjectNode) onlyWith(staying, keys, live);
    return masked(ObjectDiff.between(before, wanted, hidden), manifest);
  }

  private static List<String> stepsOf(JsonPointer field) {
    return Stream.iterate(field, rest -> !rest.matches(), JsonPointer::tail)
        .map(JsonPointer::getMatchingProperty)
        .toList();
  }

  /** A copy in which any other value is masked, and so is any other key that could be one. */
  private static JsonNode onlyWith(Set<String> values, Set<String> keys, JsonNode node) {
    if (node.isArray()) {
      return Json.mapper()
          .createArrayNode()
          .addAll(node.valueStream().map(item -> onlyWith(values, keys, item)).toList());
    }
    if (!node.isObject()) {
      return node.isBoolean() || node.isNull() || values.contains(node.asText())
          ? node
          : TextNode.valueOf("***");
    }
    ObjectNode copy = Json.object();
    node.forEachEntry(
        (key, value) ->
            copy.set(
                keys.contains(key) || NO_SECRET.matcher(key).matches() ? key : "***" + copy.size(),
                onlyWith(values, keys, value)));
    return copy;
  }

  /** For a value in a key or a number, which no field's mask covers. */
  private String masked(String diff, Manifest manifest) {
    return Manifest.isSalted(manifest.digest()) ? new Redaction(given).maskedExactly(diff) : diff;
  }

  /** The fields of an object, as it is wanted, that hold such a value. */
  private List<JsonPointer> fieldsOf(Manifest manifest, ObjectNode wanted) {
    Redaction read = new Redaction(lookedUp);
    return Stream.concat(
            manifest.generated().stream()
                .map(field -> FieldPointers.counterpart(manifest.tree(), field.pointer(), wanted)),
            FieldPointers.leaves(wanted, value -> value.isTextual() && read.isIn(value.asText()))
                .stream())
        .toList();
  }
}
