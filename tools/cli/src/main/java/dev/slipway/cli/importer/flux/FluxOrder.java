package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.SpecOrder;
import dev.slipway.cli.importer.TrackedFields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Carries Flux's order over. An Application is Ready only when its objects are healthy, and a
 * Kustomization without {@code wait} is Ready when they are applied. So where Flux did not wait for
 * health, nothing waits for an Application whose health could depend on the one that waits.
 */
final class FluxOrder {
  private static final Set<String> HEALTHY_THROUGH_OTHERS =
      Set.of(
          "PersistentVolumeClaim", "HorizontalPodAutoscaler", "Ingress", "Service", "APIService");

  private final SpecOrder order = new SpecOrder();
  private final Map<String, FluxOutcome> outcomes = new LinkedHashMap<>();
  private final Map<String, FluxOutcome.PlacedRelease> releases = new LinkedHashMap<>();
  private final FluxIndex index;

  FluxOrder(List<FluxOutcome> all, FluxIndex index) {
    this.index = index;
    for (FluxOutcome outcome : all) {
      outcomes.put(outcome.unit().key(), outcome);
      outcome.releases().forEach(placed -> releases.put(placed.release().key(), placed));
    }
  }

  /** The keys of what {@code dependsOn} names. */
  static List<String> dependencies(TrackedFields spec, String kind, Remarks remarks) {
    List<String> keys = new ArrayList<>();
    for (TrackedFields dependency : spec.each("dependsOn")) {
      keys.add(FluxIndex.keyOf(dependency, kind, remarks.subject()));
      if (dependency.skip("readyExpr")) {
        remarks.leftOver(
            "dependsOn has no readyExpr in Slipway, and waits for Ready. Check that this is enough.");
      }
    }
    return keys;
  }

  /**
   * What Flux demands goes in first, so that a cycle costs only an order that Flux did not keep.
   */
  void write() {
    outcomes.values().forEach(this::addFrame);
    outcomes.values().forEach(this::addHealthChecks);
    outcomes.values().forEach(this::addDependencies);
    releases.values().forEach(this::addDependencies);
    outcomes.values().forEach(this::addLikelyOrder);
    releases.values().forEach(this::labelNamespace);
    outcomes.values().forEach(outcome -> outcome.specs().forEach(order::writeTo));
  }

  private static String start(String kustomization) {
    return "start of " + kustomization;
  }

  private static String ready(String kustomization) {
    return "end of " + kustomization;
  }

  private void addFrame(FluxOutcome outcome) {
    String key = outcome.unit().key();
    order.add(ready(key), start(key));
    order.add(start(key), start(outcome.unit().parent()));
    outcome.specs().forEach(spec -> order.add(spec, start(key)));
  }

  private void addHealthChecks(FluxOutcome outcome) {
    FluxKustomization unit = outcome.unit();
    if (unit.spec().flag("wait")) {
      // Flux then ignores healthChecks.
      unit.spec().skip("healthChecks");
      outcome.specs().forEach(spec -> order.add(ready(unit.key()), spec));
      outcomes.values().stream()
          .filter(child -> child.unit().parent().equals(unit.key()))
          .forEach(child -> order.add(ready(unit.key()), ready(child.unit().key())));
      return;
    }
    for (TrackedFields check : unit.spec().each("healthChecks")) {
      String key = FluxIndex.keyOf(check, "", unit.declared());
      String kind = check.text("kind");
      FluxOutcome.PlacedRelease placed = releases.get(key);
      ImportedSpec application = outcome.application();
      if (kind.equals("Kustomization")) {
        order.add(ready(unit.key()), ready(key));
      } else if (placed != null) {
        order.add(ready(unit.key()), placed.spec());
      } else if (application != null
          && (!unit.isFullyRead()
              || outcome.objects().stream()
                  .anyMatch(
                      object ->
                          object.kind().equals(kind)
                              && (object.name().equals(check.text("name"))
                                  || DeferredVariables.anyIn(object.name()))))) {
        order.add(ready(unit.key()), application);
      } else if (!kind.equals("HelmRelease") || index.find(key).isEmpty()) {
        waitForObjectOfChart(outcome, check, key);
      }
    }
  }

  private void waitForObjectOfChart(FluxOutcome outcome, TrackedFields check, String key) {
    FluxKustomization unit = outcome.unit();
    if (outcome.releases().size() != 1 || check.text("kind").equals("HelmRelease")) {
      unit.remarks()
          .leftOver(
              "it checks the health of "
                  + key
                  + ", which it does not declare. Name that in the waitFor of the release that makes it.");
      return;
    }
    FluxOutcome.PlacedRelease only = outcome.releases().get(0);
    order.add(ready(unit.key()), only.spec());
    if (only.release().isApplication()) {
      return;
    }
    ObjectNode release = only.release().json();
    ObjectNode object = release.withArrayProperty("waitFor").addObject();
    putText(object, "apiVersion", check.text("apiVersion"), "");
    object.put("kind", check.text("kind"));
    putText(
        object, "namespace", check.text("namespace"), release.path("namespace").asText("default"));
    object.put("name", check.text("name"));
    if (unit.spec().each("healthCheckExprs").stream()
        .anyMatch(rule -> rule.text("kind").equals(check.text("kind")))) {
      unit.remarks()
          .leftOver(
              "its release waits for "
                  + key
                  + " by the built-in health rules, since waitFor takes no expression. Check that they fit.");
    }
  }

  private void addDependencies(FluxOutcome outcome) {
    FluxKustomization unit = outcome.unit();
    for (String key : dependencies(unit.spec(), "Kustomization", unit.remarks())) {
      demand(start(unit.key()), outcomes.containsKey(key) ? ready(key) : null, key, unit.remarks());
    }
  }

  private void addDependencies(FluxOutcome.PlacedRelease placed) {
    FluxRelease release = placed.release();
    for (String key : release.dependsOn()) {
      FluxOutcome.PlacedRelease first = releases.get(key);
      if (first == null || !first.spec().equals(placed.spec())) {
        demand(placed.spec(), first == null ? null : first.spec(), key, release.remarks());
      } else if (demand(release.key(), key, key, release.remarks())) {
        release.json().withArrayProperty("dependsOn").add(first.release().name());
      }
    }
  }

  private boolean demand(Object waiter, @Nullable Object first, String key, Remarks remarks) {
    boolean added = first != null && order.add(waiter, first);
    if (first == null && index.find(key).isPresent()) {
      remarks.note("Nothing waits for " + key + ", which has no spec.");
    } else if (first == null) {
      remarks.leftOver(
          "it depends on "
              + key
              + ", which the repository does not declare. Add to dependsOn what takes its place.");
    } else if (!added) {
      remarks.leftOver(
          "its dependency on " + key + " makes a cycle, and is left out. Check the order.");
    }
    return added;
  }

  private void addLikelyOrder(FluxOutcome outcome) {
    String key = outcome.unit().key();
    outcome.releases().forEach(placed -> order.add(ready(key), placed.spec()));
    ImportedSpec application = outcome.application();
    if (application == null) {
      return;
    }
    List<DeclaredObject> slow =
        outcome.objects().stream().filter(object -> !object.isHealthyAtOnce()).toList();
    List<FluxOutcome> children =
        outcomes.values().stream().filter(child -> child.unit().parent().equals(key)).toList();
    boolean goesFirst = slow.isEmpty() && outcome.unit().isFullyRead();
    if (goesFirst && !application.spec().at("/sync/manual").asBoolean()) {
      outcome.releases().forEach(placed -> order.add(placed.spec(), application));
      children.forEach(child -> order.add(start(child.unit().key()), application));
    } else if (!outcome.releases().isEmpty() || !children.isEmpty()) {
      outcome
          .unit()
          .remarks()
          .note(
              "Where a Kustomization's objects may need its releases or children to become healthy, they are applied side by side and retried. On an empty cluster, expect failures at first.");
    }
    if (goesFirst
        || (outcome.releases().isEmpty()
            && children.isEmpty()
            && slow.stream().noneMatch(object -> HEALTHY_THROUGH_OTHERS.contains(object.kind())))) {
      order.add(ready(key), application);
    }
  }

  /** A release that may create its namespace needs that one's labels, such as for Pod Security. */
  private void labelNamespace(FluxOutcome.PlacedRelease placed) {
    ObjectNode json = placed.release().json();
    String namespace =
        json.path(placed.release().isApplication() ? "targetNamespace" : "namespace")
            .asText("default");
    for (FluxOutcome outcome : outcomes.values()) {
      ImportedSpec application = outcome.application();
      for (DeclaredObject object : outcome.objects()) {
        if (application != null
            && object.is("", "Namespace")
            && object.name().equals(namespace)
            && !order.waits(placed.spec(), application)) {
          putAny(
              json,
              "namespaceLabels",
              object
                  .json()
                  .at("/metadata/labels")
                  .propertyStream()
                  .filter(label -> !label.getKey().contains("fluxcd.io/"))
                  .collect(
                      toMap(
                          Map.Entry::getKey,
                          label -> label.getValue().asText(),
                          (first, second) -> first,
                          TreeMap::new)));
        }
      }
    }
  }
}
