package dev.slipway.addons.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.graph.StepGraph;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetPreset;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items that a spec expands to, each after those that it needs.
 *
 * @param argoCd the release of the Argo CD preset, whose known hosts Slipway manages
 */
public record AddonPlan(List<PlanItem> items, @Nullable ApplyRef argoCd) {
  public static final AddonPlan EMPTY = new AddonPlan(List.of(), null);

  public static AddonPlan of(AddonSetSpec spec, PresetFacts facts) {
    List<PlanItem> items = new ArrayList<>();
    // For each name that dependsOn may use, the last item that must be done.
    Map<String, List<ApplyRef>> lastItems = new HashMap<>();
    BiConsumer<AddonSetPreset, List<PlanItem>> add =
        (preset, steps) -> {
          items.addAll(steps);
          preset
              .releaseNames()
              .forEach(name -> lastItems.put(name, List.of(steps.get(steps.size() - 1).ref())));
        };
    if (spec.calico() != null) {
      add.accept(spec.calico(), CalicoPreset.items(spec.calico(), facts));
    }
    List<ApplyRef> network = lastItems.getOrDefault(AddonSetPreset.Calico.RELEASE, List.of());
    if (spec.openebs() != null) {
      add.accept(spec.openebs(), OpenEbsPreset.items(spec.openebs(), facts, network));
    }
    if (spec.argocd() != null) {
      add.accept(spec.argocd(), ArgoCdPreset.items(spec.argocd(), network));
    }
    spec.releases()
        .forEach(
            release ->
                lastItems.put(
                    release.name(),
                    List.of(ReleaseDefinition.ref(release.namespace(), release.name()))));
    for (Release release : spec.releases()) {
      Stream<ApplyRef> named =
          release.dependsOn().stream()
              .flatMap(name -> requireNonNull(lastItems.get(name)).stream());
      Stream<ApplyRef> labelled =
          release.namespaceLabels().isEmpty() ? Stream.empty() : Stream.of(label(items, release));
      items.add(
          new PlanItem.Chart(
              ReleaseDefinition.of(release),
              Stream.of(network.stream(), named, labelled)
                  .flatMap(refs -> refs)
                  .distinct()
                  .toList(),
              null));
    }
    // Presets may share a namespace. The first one wins, since its labels allow the most.
    Set<ApplyRef> seen = new HashSet<>();
    items.removeIf(item -> !seen.add(item.ref()));
    return new AddonPlan(
        StepGraph.<PlanItem, ApplyRef>inOrder(items, PlanItem::ref, PlanItem::needs),
        spec.argocd() == null
            ? null
            : ReleaseDefinition.ref(spec.argocd().namespace(), AddonSetPreset.ArgoCd.RELEASE));
  }

  /** Adds a release's labels to the one item for its namespace. */
  private static ApplyRef label(List<PlanItem> items, Release release) {
    PlanItem fresh = namespace(release.namespace(), false);
    items.add(fresh);
    PlanItem first =
        items.stream().filter(item -> item.ref().equals(fresh.ref())).findFirst().orElseThrow();
    release
        .namespaceLabels()
        .forEach(((PlanItem.Manifest) first).manifest().withObject("/metadata/labels")::put);
    return fresh.ref();
  }

  /**
   * Adds the labels that another set gives a Namespace of this plan. All sets write as one field
   * manager, and would remove each other's. Returns a label that the two disagree on.
   */
  Optional<String> shareLabelsOf(PlanItem other) {
    if (!other.ref().kind().equals("Namespace")
        || !(find(other.ref()).orElse(null) instanceof PlanItem.Manifest own)) {
      return Optional.empty();
    }
    Optional<String> disputed = Optional.empty();
    for (var label : ((PlanItem.Manifest) other).manifest().at("/metadata/labels").properties()) {
      JsonNode ours =
          own.manifest()
              .withObject("/metadata/labels")
              .putIfAbsent(label.getKey(), label.getValue());
      if (ours != null && !ours.equals(label.getValue())) {
        disputed = Optional.of(label.getKey());
      }
    }
    return disputed;
  }

  public Optional<PlanItem> find(ApplyRef ref) {
    return items.stream().filter(item -> item.ref().equals(ref)).findFirst();
  }

  /** The host keys that go into this release's values. */
  public Optional<PlanItem.HostKey> hostKeyFor(PlanItem.Chart chart) {
    return items.stream()
        .filter(PlanItem.HostKey.class::isInstance)
        .map(PlanItem.HostKey.class::cast)
        .filter(hostKey -> hostKey.releaseRef().equals(chart.ref()))
        .findFirst();
  }

  /** The releases and objects that an item depends on, directly or through a wait. */
  public List<ApplyRef> dependenciesOf(PlanItem item) {
    return item.needs().stream()
        .map(need -> find(need).orElseThrow())
        .flatMap(
            need ->
                need instanceof PlanItem.Chart || need instanceof PlanItem.Manifest
                    ? Stream.of(need.ref())
                    : dependenciesOf(need).stream())
        .distinct()
        .toList();
  }

  /**
   * A preset's namespace.
   *
   * @param privileged whether its Pods use the host, which Talos' Pod Security default refuses
   */
  static PlanItem namespace(String name, boolean privileged) {
    ObjectNode manifest = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
    ObjectNode metadata = manifest.putObject("metadata").put("name", name);
    if (privileged) {
      ObjectNode labels = metadata.putObject("labels");
      Stream.of("enforce", "audit", "warn")
          .forEach(mode -> labels.put("pod-security.kubernetes.io/" + mode, "privileged"));
    }
    return new PlanItem.Manifest(manifest, Map.of(), List.of(), null);
  }

  static List<ApplyRef> after(PlanItem item, List<ApplyRef> others) {
    return Stream.concat(Stream.of(item.ref()), others.stream()).toList();
  }
}
