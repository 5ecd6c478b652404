package dev.slipway.addons.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Recipe;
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
 * Every step that a spec asks for, each after those that it needs.
 *
 * @param argoCd the release of the Argo CD preset, whose known hosts are looked after
 */
public record Blueprint(List<Item> items, @Nullable ApplyRef argoCd) {
  public static final Blueprint EMPTY = new Blueprint(List.of(), null);

  public static Blueprint of(AddonSetSpec spec, Ground ground) {
    List<Item> items = new ArrayList<>();
    // What must be done before a release that names another in dependsOn.
    Map<String, List<ApplyRef>> ends = new HashMap<>();
    BiConsumer<AddonSetPreset, List<Item>> add =
        (preset, steps) -> {
          items.addAll(steps);
          preset
              .releaseNames()
              .forEach(name -> ends.put(name, List.of(steps.get(steps.size() - 1).ref())));
        };
    if (spec.calico() != null) {
      add.accept(spec.calico(), CalicoPreset.items(spec.calico(), ground));
    }
    List<ApplyRef> network = ends.getOrDefault(AddonSetPreset.Calico.RELEASE, List.of());
    if (spec.openebs() != null) {
      add.accept(spec.openebs(), OpenEbsPreset.items(spec.openebs(), ground, network));
    }
    if (spec.argocd() != null) {
      add.accept(spec.argocd(), ArgoCdPreset.items(spec.argocd(), network));
    }
    spec.releases()
        .forEach(
            release ->
                ends.put(release.name(), List.of(Note.ref(release.namespace(), release.name()))));
    for (Release release : spec.releases()) {
      Stream<ApplyRef> named =
          release.dependsOn().stream().flatMap(name -> requireNonNull(ends.get(name)).stream());
      items.add(
          new Item.Chart(
              Recipe.of(release),
              Stream.concat(network.stream(), named).distinct().toList(),
              null));
    }
    // Presets may share a namespace, and the first one's claim on it is the widest.
    Set<ApplyRef> seen = new HashSet<>();
    items.removeIf(item -> !seen.add(item.ref()));
    return new Blueprint(
        Graph.<Item, ApplyRef>inOrder(items, Item::ref, Item::needs),
        spec.argocd() == null
            ? null
            : Note.ref(spec.argocd().namespace(), AddonSetPreset.ArgoCd.RELEASE));
  }

  public Optional<Item> find(ApplyRef ref) {
    return items.stream().filter(item -> item.ref().equals(ref)).findFirst();
  }

  /** The host keys that go into this release's values. */
  public Optional<Item.HostKey> hostKeyFor(Item.Chart chart) {
    return items.stream()
        .filter(Item.HostKey.class::isInstance)
        .map(Item.HostKey.class::cast)
        .filter(hostKey -> hostKey.releaseRef().equals(chart.ref()))
        .findFirst();
  }

  /** The releases and objects that an item needs, also those behind a wait. */
  public List<ApplyRef> madeBefore(Item item) {
    return item.needs().stream()
        .map(need -> find(need).orElseThrow())
        .flatMap(
            need ->
                need instanceof Item.Chart || need instanceof Item.Manifest
                    ? Stream.of(need.ref())
                    : madeBefore(need).stream())
        .distinct()
        .toList();
  }

  /**
   * A preset's namespace.
   *
   * @param privileged whether its Pods use the host, which Talos' Pod Security default refuses
   */
  static Item namespace(String name, boolean privileged) {
    ObjectNode manifest = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
    ObjectNode metadata = manifest.putObject("metadata").put("name", name);
    if (privileged) {
      ObjectNode labels = metadata.putObject("labels");
      Stream.of("enforce", "audit", "warn")
          .forEach(mode -> labels.put("pod-security.kubernetes.io/" + mode, "privileged"));
    }
    return new Item.Manifest(manifest, Map.of(), List.of(), null);
  }

  static List<ApplyRef> after(Item item, List<ApplyRef> others) {
    return Stream.concat(Stream.of(item.ref()), others.stream()).toList();
  }
}
