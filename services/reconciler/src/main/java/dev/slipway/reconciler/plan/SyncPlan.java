package dev.slipway.reconciler.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.ScaleTargets;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.SourceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The declared objects, with their namespaces resolved, in apply order. */
public final class SyncPlan {
  /** Used only when the cluster cannot say whether a kind is namespaced. */
  private static final Pattern USUALLY_WITHOUT_NAMESPACE =
      Pattern.compile(
          "Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|ClusterRole(Binding)?"
              + "|(Storage|Priority|Ingress|Runtime)Class|CSIDriver|.*WebhookConfiguration"
              + "|.*AdmissionPolicy(Binding)?");

  /** One declared object. */
  public record Item(ObjectId id, Manifest manifest, GeneratedValueIssues issues) {
    public Item(ObjectId id, Manifest manifest) {
      this(id, manifest, GeneratedValueIssues.NONE);
    }

    /** Whether it is a hook that runs in this phase, on this occasion. */
    public boolean isDue(Hook.Phase phase, Hook.Occasion occasion) {
      return manifest.hook() != null && manifest.hook().isDue(phase, occasion);
    }

    public String unknownKind() {
      return "the cluster has no kind " + id.kind() + " in " + manifest.apiVersion();
    }

    /** The object as an Application wants it. */
    public DesiredObject wanted(
        ResourceType type, OwnerMark owner, List<String> ignored, boolean adopting, boolean seen) {
      List<String> all =
          Stream.concat(ignored.stream(), manifest.ignored().stream()).distinct().toList();
      return new DesiredObject(
          type,
          id,
          manifest::tree,
          object -> owner.mark(object, id, manifest.digest()),
          all,
          adopting,
          seen);
    }
  }

  /** Objects that are healthy before the next ones are applied. */
  public record Wave(int number, List<Item> foundations, List<Item> rest) {
    public Stream<Item> all() {
      return Stream.concat(foundations.stream(), rest.stream());
    }
  }

  private final Map<ObjectId, Item> items = new LinkedHashMap<>();
  private final List<Item> definitions;
  private final List<Item> objects;
  private final List<Item> hooks;
  private final Set<ObjectId> autoscaled;

  private SyncPlan(List<Item> ordered) {
    for (Item item : ordered) {
      Item earlier = items.putIfAbsent(item.id(), item);
      if (earlier != null) {
        throw SourceException.invalid(
            "%s is declared twice: in %s and in %s"
                .formatted(item.id(), earlier.manifest().origin(), item.manifest().origin()));
      }
    }
    objects = ordered.stream().filter(item -> item.manifest().hook() == null).toList();
    hooks = ordered.stream().filter(item -> item.manifest().hook() != null).toList();
    definitions = objects.stream().filter(item -> item.id().isDefinition()).toList();
    autoscaled =
        objects.stream()
            .filter(item -> item.id().kind().equals(ResourceType.AUTOSCALER.kind()))
            .map(item -> ScaleTargets.targetOf(item.manifest().tree(), item.id().namespace()))
            .collect(toSet());
  }

  /**
   * Orders by wave, then Namespaces and CRDs before the rest, then by name.
   *
   * @param namespaced what the cluster says of an object's kind, if it knows it
   * @throws SourceException if an object is declared twice
   */
  public static SyncPlan of(Rendering rendering, Function<Manifest, Optional<Boolean>> namespaced) {
    List<Manifest.Definition> defined =
        rendering.manifests().stream().map(Manifest::defines).filter(Objects::nonNull).toList();
    List<Item> items = new ArrayList<>();
    for (Manifest manifest : rendering.manifests()) {
      String named =
          manifest.namespace().isEmpty() ? rendering.targetNamespace() : manifest.namespace();
      String namespace =
          namespaced.apply(manifest).orElseGet(() -> guessNamespaced(manifest, defined))
              ? named
              : "";
      String group = ObjectId.groupOf(manifest.apiVersion());
      items.add(
          new Item(new ObjectId(group, manifest.kind(), namespace, manifest.name()), manifest));
    }
    return of(items);
  }

  /** For objects whose namespaces are resolved. */
  public static SyncPlan of(Collection<Item> unordered) {
    List<Item> items = new ArrayList<>(unordered);
    items.sort(
        Comparator.comparingInt((Item item) -> item.manifest().wave())
            .thenComparing(item -> !item.id().isFoundation())
            .thenComparing(item -> item.id().name())
            .thenComparing(item -> item.id().namespace())
            .thenComparing(item -> item.id().kind()));
    return new SyncPlan(items);
  }

  public static SyncPlan withoutCluster(Rendering rendering) {
    return of(rendering, manifest -> Optional.empty());
  }

  /** All but the hooks. */
  public List<Item> items() {
    return objects;
  }

  /** Within a wave, Jobs and Pods come after what they may need. */
  public List<Item> hooks() {
    return hooks.stream()
        .sorted(
            Comparator.comparingInt((Item item) -> item.manifest().wave())
                .thenComparing(item -> Set.of("Job", "Pod").contains(item.id().kind())))
        .toList();
  }

  /** The declared object with this id, unless it is a hook. */
  public Optional<Item> object(ObjectId id) {
    return Optional.ofNullable(items.get(id)).filter(item -> item.manifest().hook() == null);
  }

  /** Whether one of its autoscalers targets a workload, even if that is not applied yet. */
  public boolean autoscales(ObjectId workload) {
    return autoscaled.contains(workload);
  }

  /** The objects and the hooks. */
  public Collection<Item> all() {
    return items.values();
  }

  public Set<ObjectId> ids() {
    return items.keySet();
  }

  /** A wave that has only hooks is there too, and is empty. */
  public List<Wave> waves() {
    Map<Integer, Wave> waves = new LinkedHashMap<>();
    for (Item item : items.values()) {
      Wave wave =
          waves.computeIfAbsent(
              item.manifest().wave(),
              number -> new Wave(number, new ArrayList<>(), new ArrayList<>()));
      if (item.manifest().hook() == null) {
        (item.id().isFoundation() ? wave.foundations() : wave.rest()).add(item);
      }
    }
    return List.copyOf(waves.values());
  }

  /** The CRD that defines an object's kind, if the plan applies it before the object. */
  public Optional<Item> definitionOf(Item object) {
    return definitions.stream()
        .filter(definition -> definition.manifest().wave() <= object.manifest().wave())
        .filter(
            definition -> requireNonNull(definition.manifest().defines()).serves(object.manifest()))
        .findFirst();
  }

  public boolean declaresBy(ObjectId id, int wave) {
    Item item = items.get(id);
    return item != null && item.manifest().wave() <= wave;
  }

  private static boolean guessNamespaced(Manifest manifest, List<Manifest.Definition> defined) {
    return defined.stream()
        .filter(definition -> definition.serves(manifest))
        .map(Manifest.Definition::namespaced)
        .findFirst()
        .orElseGet(() -> !USUALLY_WITHOUT_NAMESPACE.matcher(manifest.kind()).matches());
  }
}
