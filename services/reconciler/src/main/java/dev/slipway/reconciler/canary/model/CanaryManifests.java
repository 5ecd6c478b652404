package dev.slipway.reconciler.canary.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.model.Json;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds an attempt's canary objects from the user's own manifests. */
public final class CanaryManifests {
  /** Its value is the canary Deployment's name. */
  public static final String CANARY_LABEL = "slipway.dev/canary";

  private static final String TRACK_LABEL = "slipway.dev/track";
  private static final String SERVED_BY_PREFIX = "canary.slipway.dev/";
  private static final int LONGEST_LABEL = 63;

  /**
   * One canary Deployment.
   *
   * @param services the stable Services that would select its Pods
   * @param labels those of its Pods
   */
  private record Canary(
      RevisionDiff.Changed change, List<Item> services, boolean routed, ObjectNode labels) {}

  private final RevisionDiff diff;
  private final CanaryNames names;
  private final @Nullable Item route;
  private final Map<ObjectId, Canary> canaries = new LinkedHashMap<>();

  /** {@code route} is stable's HTTPRoute, if one is to split the traffic. */
  public CanaryManifests(RevisionDiff diff, CanaryNames names, @Nullable Item route) {
    this.diff = diff;
    this.names = names;
    this.route = route;
    Set<ObjectId> backends = route == null ? Set.of() : CanaryRoute.backendsOf(route);
    diff.changed().forEach(change -> canaries.put(change.id(), canary(change, backends)));
  }

  /** The stable Deployment, with fewer replicas. */
  public static Item scaled(Item deployment, int replicas) {
    ObjectNode object = ManifestTrees.read(deployment);
    ManifestTrees.child(object, "spec").put("replicas", replicas);
    return ManifestTrees.item(deployment.id(), object, deployment);
  }

  /** {@code liveSize} gives the replicas of a Deployment that the source does not size. */
  public List<StableDeployment> workloads(
      Predicate<ObjectId> scaledByOthers, ToIntFunction<ObjectId> liveSize) {
    List<StableDeployment> workloads = new ArrayList<>();
    canaries.forEach(
        (id, canary) -> {
          JsonNode replicas = ManifestTrees.read(canary.change().stable()).at("/spec/replicas");
          boolean sized = replicas.isInt() && !scaledByOthers.test(id);
          workloads.add(
              new StableDeployment(
                  id,
                  sized ? replicas.asInt() : liveSize.applyAsInt(id),
                  canary.routed(),
                  sized && !canary.routed(),
                  canary.change().onlyConfig()));
        });
    return List.copyOf(workloads);
  }

  /** Whether the same Deployments still need a canary. A change of the spec can alter that. */
  public boolean covers(List<StableDeployment> workloads) {
    return workloads.stream().map(StableDeployment::id).collect(toSet()).equals(canaries.keySet());
  }

  /** Empty if the traffic is split by replica count alone. */
  public Optional<CanaryRoute> route() {
    List<ObjectId> services = copiedServices().map(Item::id).toList();
    return route == null || services.isEmpty()
        ? Optional.empty()
        : Optional.of(new CanaryRoute(route.id(), route.manifest().apiVersion(), services));
  }

  /** The canary's config, Services and policies: everything but its Deployments. */
  public List<Item> supportingObjects() {
    Stream<Item> config =
        diff.changed().stream()
            .flatMap(each -> changedConfig(ManifestTrees.read(each.candidate()), each.id()))
            .map(ConfigReferences.Reference::target)
            .distinct()
            .flatMap(id -> diff.candidate().object(id).stream())
            .map(
                original ->
                    ManifestTrees.item(names.copyOf(original.id()), copyOf(original), original));
    return Stream.of(
            config,
            copiedServices().map(this::service),
            policies(),
            attachments("ReferenceGrant", "to"),
            attachments("BackendTLSPolicy", "targetRefs"))
        .flatMap(items -> items)
        .toList();
  }

  /**
   * A canary Deployment.
   *
   * @param ignored pointers to the fields whose value in {@code liveStable} would outlast a
   *     promotion
   */
  public Item deployment(ObjectId id, int replicas, JsonNode liveStable, List<String> ignored) {
    Canary canary = requireNonNull(canaries.get(id));
    Item candidate = canary.change().candidate();
    ObjectNode object = copyOf(candidate);
    if (liveStable.isObject()) {
      IgnoredFields.keepLive(
          object,
          liveStable,
          ignored.stream().filter(pointer -> pointer.startsWith("/spec/")).toList());
    }
    // A later wave than the config that its Pods need.
    ManifestTrees.child(ManifestTrees.child(object, "metadata"), "annotations")
        .put("slipway.dev/wave", "1");
    ObjectNode spec = ManifestTrees.child(object, "spec").put("replicas", replicas);
    spec.putObject("selector").putObject("matchLabels").put(CANARY_LABEL, names.copyOf(id).name());
    ManifestTrees.child(ManifestTrees.child(spec, "template"), "metadata")
        .set("labels", canary.labels());
    changedConfig(object, id)
        .forEach(reference -> reference.pointTo(names.copyOf(reference.target())));
    return ManifestTrees.item(names.copyOf(id), object, candidate);
  }

  private Canary canary(RevisionDiff.Changed change, Set<ObjectId> backends) {
    ObjectNode labels = podLabels(change.candidate());
    ObjectNode stableLabels = podLabels(change.stable());
    List<Item> services =
        servicesBeside(change.id())
            .filter(service -> SelectorMatcher.plainMatches(selector(service), stableLabels))
            .toList();
    // Keep the labels that stable's Services select, even if the candidate changes them.
    services.forEach(service -> selector(service).forEachEntry(labels::set));
    boolean routed = services.stream().anyMatch(service -> backends.contains(service.id()));
    if (routed) {
      services.forEach(service -> detach(labels, service));
    }
    labels.put(TRACK_LABEL, "canary").put(CANARY_LABEL, names.copyOf(change.id()).name());
    return new Canary(change, services, routed, labels);
  }

  /**
   * Relabels canary Pods so that only the Service's copy selects them. Narrowing the Service
   * instead would leave it with no Pod if stable were restarted while Slipway is down.
   */
  private void detach(ObjectNode labels, Item service) {
    JsonNode selector = selector(service);
    if (SelectorMatcher.plainMatches(selector, labels)) {
      String key =
          selector.propertyStream().map(Map.Entry::getKey).sorted().findFirst().orElseThrow();
      String value = labels.path(key).asText() + "-canary";
      labels.put(
          key, value.length() <= LONGEST_LABEL && !value.startsWith("-") ? value : names.id());
    }
    labels.put(servedBy(service), "true");
  }

  private Stream<Item> copiedServices() {
    return canaries.values().stream()
        .filter(Canary::routed)
        .flatMap(canary -> canary.services().stream())
        .distinct();
  }

  /**
   * A Service's copy. It has stable's ports, which the route names, and the candidate's target
   * ports.
   */
  private Item service(Item stable) {
    ObjectNode object = copyOf(stable);
    ObjectNode spec =
        ManifestTrees.child(object, "spec")
            .retain("ports", "sessionAffinity", "sessionAffinityConfig");
    spec.putObject("selector").put(servedBy(stable), "true");
    List<ObjectNode> newPorts =
        ManifestTrees.objects(
            ManifestTrees.read(diff.candidate().object(stable.id()).orElse(stable))
                .at("/spec/ports"));
    for (ObjectNode port : ManifestTrees.objects(spec.path("ports"))) {
      port.remove("nodePort");
      newPorts.stream()
          .filter(other -> other.path("name").equals(port.path("name")))
          .findFirst()
          .ifPresent(
              other ->
                  port.set(
                      "targetPort",
                      other.has("targetPort") ? other.get("targetPort") : other.get("port")));
    }
    return ManifestTrees.item(names.copyOf(stable.id()), object, stable);
  }

  /**
   * Copies NetworkPolicies, so that relabelled canary Pods have the same limits and access as
   * stable's.
   */
  private Stream<Item> policies() {
    List<CanaryNetworkPolicies.Pods> pods = new ArrayList<>();
    for (Canary canary : canaries.values()) {
      RevisionDiff.Changed change = canary.change();
      List<JsonNode> originals = List.of(podLabels(change.stable()), podLabels(change.candidate()));
      pods.add(
          new CanaryNetworkPolicies.Pods(names.copyOf(change.id()), canary.labels(), originals));
    }
    CanaryNetworkPolicies policies = new CanaryNetworkPolicies(pods);
    List<Item> copies = new ArrayList<>();
    for (Item policy : inForce("networking.k8s.io", "NetworkPolicy")) {
      ObjectId id = policy.id();
      ObjectNode spec = specOf(policy);
      ObjectId peers =
          new ObjectId(id.group(), id.kind(), id.namespace(), id.name() + "-" + names.id());
      policies
          .binding(spec, specOf(diff.candidate().object(id).orElse(policy)), id.namespace())
          .ifPresent(bound -> copies.add(copy(policy, names.copyOf(id), bound)));
      policies
          .admitting(spec, id.namespace())
          .ifPresent(wider -> copies.add(copy(policy, names.copyOf(peers), wider)));
    }
    return copies.stream();
  }

  /**
   * Copies ReferenceGrants and BackendTLSPolicies. Without them a gateway would refuse the canary's
   * Service, or reach it in plain text.
   */
  private Stream<Item> attachments(String kind, String field) {
    Set<ObjectId> services = copiedServices().map(Item::id).collect(toSet());
    List<Item> copies = new ArrayList<>();
    for (Item original : inForce(CanaryRoute.GROUP, kind)) {
      ObjectNode spec = specOf(original);
      List<ObjectNode> references = ManifestTrees.objects(spec.path(field));
      ArrayNode renamed = spec.putArray(field);
      for (ObjectNode reference : references) {
        ObjectId target = CanaryRoute.target(reference, original.id());
        if (services.contains(target)) {
          renamed.add(reference.put("name", names.copyOf(target).name()));
        }
      }
      if (!renamed.isEmpty()) {
        copies.add(copy(original, names.copyOf(original.id()), spec));
      }
    }
    return copies.stream();
  }

  /** Stable's objects of a kind, and those that come with the canary. */
  private List<Item> inForce(String group, String kind) {
    return Stream.concat(diff.stable().items().stream(), diff.added().stream())
        .filter(item -> item.id().group().equals(group) && item.id().kind().equals(kind))
        .toList();
  }

  private Item copy(Item original, ObjectId id, ObjectNode spec) {
    ObjectNode object = copyOf(original);
    ManifestTrees.child(object, "metadata").put("name", id.name());
    object.set("spec", spec);
    return ManifestTrees.item(id, object, original);
  }

  /**
   * Drops most annotations: they could protect the copy from deletion, or claim an address twice.
   */
  private ObjectNode copyOf(Item original) {
    ObjectNode object = ManifestTrees.read(original);
    ObjectNode metadata = ManifestTrees.child(object, "metadata").retain("labels", "annotations");
    metadata.put("name", names.copyOf(original.id()).name());
    ManifestTrees.child(metadata, "labels").put(TRACK_LABEL, "canary");
    ManifestTrees.child(metadata, "annotations")
        .properties()
        .removeIf(annotation -> !annotation.getKey().startsWith("prometheus.io/"));
    if (metadata.path("annotations").isEmpty()) {
      metadata.remove("annotations");
    }
    return object;
  }

  private Stream<ConfigReferences.Reference> changedConfig(ObjectNode deployment, ObjectId id) {
    return ConfigReferences.all(deployment, id.namespace()).stream()
        .filter(reference -> diff.config().contains(reference.target()));
  }

  private Stream<Item> servicesBeside(ObjectId deployment) {
    return diff.stable().items().stream()
        .filter(item -> item.id().group().isEmpty() && item.id().kind().equals("Service"))
        .filter(item -> item.id().namespace().equals(deployment.namespace()));
  }

  private String servedBy(Item service) {
    return SERVED_BY_PREFIX + names.copyOf(service.id()).name();
  }

  private static ObjectNode specOf(Item item) {
    return ManifestTrees.child(ManifestTrees.read(item), "spec");
  }

  private static JsonNode selector(Item service) {
    return ManifestTrees.read(service).at("/spec/selector");
  }

  private static ObjectNode podLabels(Item deployment) {
    return ManifestTrees.read(deployment).at("/spec/template/metadata/labels")
            instanceof ObjectNode labels
        ? labels
        : Json.object();
  }
}
