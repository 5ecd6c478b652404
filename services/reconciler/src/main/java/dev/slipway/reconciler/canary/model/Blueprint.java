package dev.slipway.reconciler.canary.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.model.Json;
import dev.slipway.reconciler.plan.Plan.Item;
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

/** The objects that make up an attempt's canaries. All are made from the user's own. */
public final class Blueprint {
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
      Comparison.Changed change, List<Item> services, boolean routed, ObjectNode labels) {}

  private final Comparison comparison;
  private final Names names;
  private final @Nullable Item route;
  private final Map<ObjectId, Canary> canaries = new LinkedHashMap<>();

  /** {@code route} is stable's HTTPRoute, if one is to split the traffic. */
  public Blueprint(Comparison comparison, Names names, @Nullable Item route) {
    this.comparison = comparison;
    this.names = names;
    this.route = route;
    Set<ObjectId> backends = route == null ? Set.of() : Route.backendsOf(route);
    comparison.changed().forEach(change -> canaries.put(change.id(), canary(change, backends)));
  }

  /** The stable Deployment, with fewer replicas. */
  public static Item scaled(Item deployment, int replicas) {
    ObjectNode object = Declared.read(deployment);
    Declared.child(object, "spec").put("replicas", replicas);
    return Declared.item(deployment.id(), object, deployment);
  }

  /** {@code liveSize} gives the replicas of a Deployment that the source does not size. */
  public List<Workload> workloads(
      Predicate<ObjectId> scaledByOthers, ToIntFunction<ObjectId> liveSize) {
    List<Workload> workloads = new ArrayList<>();
    canaries.forEach(
        (id, canary) -> {
          JsonNode replicas = Declared.read(canary.change().stable()).at("/spec/replicas");
          boolean sized = replicas.isInt() && !scaledByOthers.test(id);
          workloads.add(
              new Workload(
                  id,
                  sized ? replicas.asInt() : liveSize.applyAsInt(id),
                  canary.routed(),
                  sized && !canary.routed(),
                  canary.change().onlyConfig()));
        });
    return List.copyOf(workloads);
  }

  /** Whether its canaries are still those of these workloads. A change of the spec can end that. */
  public boolean covers(List<Workload> workloads) {
    return workloads.stream().map(Workload::id).collect(toSet()).equals(canaries.keySet());
  }

  /** Empty if every canary takes its traffic by its count of Pods. */
  public Optional<Route> route() {
    List<ObjectId> services = twinned().map(Item::id).toList();
    return route == null || services.isEmpty()
        ? Optional.empty()
        : Optional.of(new Route(route.id(), route.manifest().apiVersion(), services));
  }

  /** All but the Deployments. */
  public List<Item> surroundings() {
    Stream<Item> config =
        canaries.values().stream()
            .flatMap(
                canary ->
                    changedConfig(Declared.read(canary.change().candidate()), canary.change().id()))
            .map(ConfigReferences.Reference::target)
            .distinct()
            .flatMap(id -> comparison.candidate().object(id).stream())
            .map(original -> Declared.item(names.twin(original.id()), twin(original), original));
    return Stream.of(
            config,
            twinned().map(this::service),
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
    ObjectNode object = twin(candidate);
    if (liveStable.isObject()) {
      IgnoredFields.keepLive(
          object,
          liveStable,
          ignored.stream().filter(pointer -> pointer.startsWith("/spec/")).toList());
    }
    // After what its Pods need.
    Declared.child(Declared.child(object, "metadata"), "annotations").put("slipway.dev/wave", "1");
    ObjectNode spec = Declared.child(object, "spec").put("replicas", replicas);
    spec.putObject("selector").putObject("matchLabels").put(CANARY_LABEL, names.twin(id).name());
    Declared.child(Declared.child(spec, "template"), "metadata").set("labels", canary.labels());
    changedConfig(object, id)
        .forEach(reference -> reference.pointTo(names.twin(reference.target())));
    return Declared.item(names.twin(id), object, candidate);
  }

  private Canary canary(Comparison.Changed change, Set<ObjectId> backends) {
    ObjectNode labels = podLabels(change.candidate());
    ObjectNode stableLabels = podLabels(change.stable());
    List<Item> services =
        servicesBeside(change.id())
            .filter(service -> Selectors.plainMatches(selector(service), stableLabels))
            .toList();
    // The candidate may relabel its Pods along with its Services, which wait for the promotion.
    services.forEach(service -> selector(service).forEachEntry(labels::set));
    boolean routed = services.stream().anyMatch(service -> backends.contains(service.id()));
    if (routed) {
      services.forEach(service -> detach(labels, service));
    }
    labels.put(TRACK_LABEL, "canary").put(CANARY_LABEL, names.twin(change.id()).name());
    return new Canary(change, services, routed, labels);
  }

  /**
   * Moves Pods from a Service to its twin. Narrowing the Service instead would leave it with no Pod
   * if stable were restarted while Slipway is down.
   */
  private void detach(ObjectNode labels, Item service) {
    JsonNode selector = selector(service);
    if (Selectors.plainMatches(selector, labels)) {
      String key =
          selector.propertyStream().map(Map.Entry::getKey).sorted().findFirst().orElseThrow();
      String value = labels.path(key).asText() + "-canary";
      labels.put(
          key, value.length() <= LONGEST_LABEL && !value.startsWith("-") ? value : names.id());
    }
    labels.put(servedBy(service), "true");
  }

  private Stream<Item> twinned() {
    return canaries.values().stream()
        .filter(Canary::routed)
        .flatMap(canary -> canary.services().stream())
        .distinct();
  }

  /** It has stable's ports, which the route names, and leads them to the candidate's containers. */
  private Item service(Item stable) {
    ObjectNode object = twin(stable);
    ObjectNode spec =
        Declared.child(object, "spec").retain("ports", "sessionAffinity", "sessionAffinityConfig");
    spec.putObject("selector").put(servedBy(stable), "true");
    List<ObjectNode> newPorts =
        Declared.objects(
            Declared.read(comparison.candidate().object(stable.id()).orElse(stable))
                .at("/spec/ports"));
    for (ObjectNode port : Declared.objects(spec.path("ports"))) {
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
    return Declared.item(names.twin(stable.id()), object, stable);
  }

  /** A changed label must neither free a canary from a NetworkPolicy nor shut it out. */
  private Stream<Item> policies() {
    NetworkPolicies policies =
        new NetworkPolicies(
            canaries.values().stream()
                .map(
                    canary ->
                        new NetworkPolicies.Pods(
                            names.twin(canary.change().id()),
                            canary.labels(),
                            List.of(
                                podLabels(canary.change().stable()),
                                podLabels(canary.change().candidate()))))
                .toList());
    List<Item> copies = new ArrayList<>();
    for (Item policy : inForce("networking.k8s.io", "NetworkPolicy")) {
      ObjectId id = policy.id();
      ObjectNode spec = specOf(policy);
      ObjectId peers =
          new ObjectId(id.group(), id.kind(), id.namespace(), id.name() + "-" + names.id());
      policies
          .binding(spec, specOf(comparison.candidate().object(id).orElse(policy)), id.namespace())
          .ifPresent(bound -> copies.add(copy(policy, names.twin(id), bound)));
      policies
          .admitting(spec, id.namespace())
          .ifPresent(wider -> copies.add(copy(policy, names.twin(peers), wider)));
    }
    return copies.stream();
  }

  /**
   * A gateway refuses a Service that no grant names, and speaks plain text without a TLS policy.
   */
  private Stream<Item> attachments(String kind, String field) {
    Set<ObjectId> services = twinned().map(Item::id).collect(toSet());
    List<Item> copies = new ArrayList<>();
    for (Item original : inForce(Route.GROUP, kind)) {
      ObjectNode spec = specOf(original);
      List<ObjectNode> references = Declared.objects(spec.path(field));
      ArrayNode twins = spec.putArray(field);
      for (ObjectNode reference : references) {
        ObjectId target = Route.target(reference, original.id());
        if (services.contains(target)) {
          twins.add(reference.put("name", names.twin(target).name()));
        }
      }
      if (!twins.isEmpty()) {
        copies.add(copy(original, names.twin(original.id()), spec));
      }
    }
    return copies.stream();
  }

  /** Stable's objects of a kind, and those that come with the canary. */
  private List<Item> inForce(String group, String kind) {
    return Stream.concat(comparison.stable().items().stream(), comparison.added().stream())
        .filter(item -> item.id().group().equals(group) && item.id().kind().equals(kind))
        .toList();
  }

  private Item copy(Item original, ObjectId id, ObjectNode spec) {
    ObjectNode object = twin(original);
    Declared.child(object, "metadata").put("name", id.name());
    object.set("spec", spec);
    return Declared.item(id, object, original);
  }

  /** Annotations are left out: they would keep it from being deleted, or claim an address twice. */
  private ObjectNode twin(Item original) {
    ObjectNode object = Declared.read(original);
    ObjectNode metadata = Declared.child(object, "metadata").retain("labels", "annotations");
    metadata.put("name", names.twin(original.id()).name());
    Declared.child(metadata, "labels").put(TRACK_LABEL, "canary");
    Declared.child(metadata, "annotations")
        .properties()
        .removeIf(annotation -> !annotation.getKey().startsWith("prometheus.io/"));
    if (metadata.path("annotations").isEmpty()) {
      metadata.remove("annotations");
    }
    return object;
  }

  private Stream<ConfigReferences.Reference> changedConfig(ObjectNode deployment, ObjectId id) {
    return ConfigReferences.all(deployment, id.namespace()).stream()
        .filter(reference -> comparison.config().contains(reference.target()));
  }

  private Stream<Item> servicesBeside(ObjectId deployment) {
    return comparison.stable().items().stream()
        .filter(item -> item.id().group().isEmpty() && item.id().kind().equals("Service"))
        .filter(item -> item.id().namespace().equals(deployment.namespace()));
  }

  private String servedBy(Item service) {
    return SERVED_BY_PREFIX + names.twin(service.id()).name();
  }

  private static ObjectNode specOf(Item item) {
    return Declared.child(Declared.read(item), "spec");
  }

  private static JsonNode selector(Item service) {
    return Declared.read(service).at("/spec/selector");
  }

  private static ObjectNode podLabels(Item deployment) {
    return Declared.read(deployment).at("/spec/template/metadata/labels")
            instanceof ObjectNode labels
        ? labels
        : Json.object();
  }
}
