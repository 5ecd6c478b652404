package dev.slipway.talos.importer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.InstallerImages;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineSpec.Role;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the specs of a running cluster. Each config becomes the generated one plus patches, so
 * that it follows the Cluster's versions. Each is rendered again, and must equal the node's.
 */
public final class TalosImport {
  /**
   * What to apply.
   *
   * @param documents Secrets, the Cluster and its Machines
   * @param notes what will not work as on other clusters
   */
  public record Specs(List<JsonNode> documents, List<String> notes) {
    @Override
    public String toString() {
      return notes.toString();
    }
  }

  private static final String INSTALLER = "/machine/install/image";
  private static final List<String> KUBERNETES_IMAGES =
      List.of(
          "/machine/kubelet/image",
          "/cluster/apiServer/image",
          "/cluster/controllerManager/image",
          "/cluster/scheduler/image",
          "/cluster/proxy/image");

  /** It leaves room for an address in a Machine's name. */
  private static final int LONGEST_CLUSTER_NAME = 47;

  private static final int LONGEST_NAME = 63;

  private final SecretsBundle bundle;
  private final ImportedCluster running;
  private final String name;
  private final ObjectNode cluster = Json.object();
  private final Map<String, String> secretPatches = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  private TalosImport(SecretsBundle bundle, ImportedCluster running, @Nullable String name) {
    this.bundle = bundle;
    this.running = running;
    this.name =
        requireNonNullElse(
            name,
            asName(running.controlPlane().text("/cluster/clusterName"), LONGEST_CLUSTER_NAME));
  }

  /**
   * It throws {@link ImportRefused}.
   *
   * @param name for the Cluster; null takes the configs'
   * @param release what the nodes run; null takes their installers'
   */
  public static Specs of(
      SecretsBundle bundle,
      List<ImportedNode> nodes,
      @Nullable String name,
      @Nullable TalosRelease release) {
    return new TalosImport(bundle, ImportedCluster.of(bundle, nodes, release), name).write();
  }

  private Specs write() {
    describeCluster();
    List<JsonNode> resources = new ArrayList<>(List.of(resource("Cluster", name, cluster)));
    for (Role role : Role.values()) {
      Map<ImportedNode, ObjectNode> machines = new LinkedHashMap<>();
      running
          .nodes()
          .forEach(
              (node, config) -> {
                if (config.role() == role) {
                  ObjectNode machine =
                      Json.object().put("clusterRef", name).put("role", role.wireName());
                  machine.putObject("existing").put("address", node.address());
                  machines.put(node, machine);
                }
              });
      resources.addAll(importRole(role, machines));
    }
    var unused = validated(resources);
    List<JsonNode> documents =
        new ArrayList<>(
            List.of(secret(name + "-bundle", Map.of(SecretsBundle.KEY, bundle.yaml()))));
    if (!secretPatches.isEmpty()) {
      documents.add(secret(name + "-patches", secretPatches));
    }
    documents.addAll(resources);
    return new Specs(documents, notes);
  }

  private void describeCluster() {
    RunningConfig config = running.controlPlane();
    cluster.set(
        "controlPlaneEndpoint",
        Json.tree(
            config
                .endpoint()
                .orElseThrow(
                    () ->
                        new ImportRefused(
                            "the control plane's config has no URL at /cluster/controlPlane/endpoint"))));
    // A config does not say which patch release runs: talosctl upgrade leaves it as it is.
    cluster.put("talosVersion", running.release().minor());
    String kubernetes =
        Stream.of("/cluster/apiServer/image", "/machine/kubelet/image")
            .flatMap(
                path -> Pattern.compile(":(v1\\.\\d+\\.\\d+)").matcher(config.text(path)).results())
            .map(tag -> tag.group(1))
            .findFirst()
            .orElseThrow(
                () ->
                    new ImportRefused(
                        "the control plane's config names no Kubernetes version; set the node's /cluster/apiServer/image to the image that it runs"));
    if (!running.release().runs(kubernetes)) {
      throw new ImportRefused(
          "Talos %s does not support Kubernetes %s; say which Talos the nodes run with --talos-version"
              .formatted(running.release().minor(), kubernetes));
    }
    cluster.put("kubernetesVersion", kubernetes);
    cluster.set("clusterNetwork", Json.tree(config.network()));
    cluster.putObject("secretsRef").put("name", name + "-bundle");
  }

  private List<JsonNode> importRole(Role role, Map<ImportedNode, ObjectNode> machines) {
    if (machines.isEmpty()) {
      notes.add(
          "No worker was given, so new workers get Talos' default config. Patch it in spec.workerConfig.");
      return List.of();
    }
    ObjectNode bare = machines.values().iterator().next().deepCopy();
    RunningConfig generated = render(bare);
    Map<String, JsonNode> common =
        RoleConfig.of(
            generated.documents(),
            running.configsOf(role).stream().map(RunningConfig::documents).toList());
    List<JsonNode> patches =
        listed(PatchSet.between(generated.documents(), common), role.wireName());
    if (!patches.isEmpty()) {
      cluster
          .putObject(role == Role.CONTROLPLANE ? "controlPlaneConfig" : "workerConfig")
          .putArray("strategicPatches")
          .addAll(patches);
    }
    List<JsonNode> resources = new ArrayList<>();
    machines.forEach(
        (node, spec) -> {
          RunningConfig config = requireNonNull(running.nodes().get(node));
          String machine =
              config.hostname().isEmpty()
                  ? asName(name + "-" + node.address(), LONGEST_NAME)
                  : asName(config.hostname().split("\\.", -1)[0], LONGEST_NAME);
          importNode(machine, node, config, spec, common, generated);
          resources.add(resource("Machine", machine, spec));
        });
    return resources;
  }

  private void importNode(
      String machine,
      ImportedNode node,
      RunningConfig config,
      ObjectNode spec,
      Map<String, JsonNode> common,
      RunningConfig generated) {
    // An existing node keeps its own tag of the installer with no patch.
    String installer = config.text(INSTALLER);
    Map<String, JsonNode> wanted =
        InstallerImages.differOnlyInRelease(installer, generated.text(INSTALLER))
            ? ConfigDiff.documentsOf(config.yaml().replace(installer, generated.text(INSTALLER)))
            : config.documents();
    List<JsonNode> patches = listed(PatchSet.between(common, wanted), "machine-" + machine);
    if (!patches.isEmpty()) {
      spec.putArray("extraPatches").addAll(patches);
    }
    if (reproduces(spec, wanted)) {
      List<String> pinned =
          KUBERNETES_IMAGES.stream()
              .filter(
                  path ->
                      !generated.text(path).isEmpty()
                          && !generated.text(path).equals(config.text(path)))
              .toList();
      if (!pinned.isEmpty()) {
        notes.add(
            "Machine %s: kubernetesVersion does not move %s, which its patches set."
                .formatted(machine, ConfigPaths.describe(pinned)));
      }
      return;
    }
    spec.remove("extraPatches");
    spec.putObject("talosConfig")
        .put("generateType", "none")
        .set("dataFrom", keep("machine-" + machine, config.yaml()));
    try {
      var unused = render(spec);
    } catch (InvalidConfig e) {
      throw new ImportRefused(
          node.source() + String.valueOf(e.getMessage()).replaceFirst("^.*?the given config", ""));
    }
    notes.add(
        "Machine %s: patches cannot express its config, so it is given whole, in the Secret %s-patches. kubernetesVersion and the patches of its role do not reach it."
            .formatted(machine, name));
  }

  private boolean reproduces(ObjectNode machine, Map<String, JsonNode> wanted) {
    try {
      return ConfigDiff.paths(render(machine).documents(), wanted).isEmpty();
    } catch (InvalidConfig e) {
      return false;
    }
  }

  private RunningConfig render(ObjectNode machine) {
    List<Spec> specs =
        validated(List.of(resource("Cluster", name, cluster), resource("Machine", name, machine)));
    String yaml =
        new MachineConfigs(name, (ClusterSpec) specs.get(0), bundle)
            .render(
                (MachineSpec) specs.get(1),
                from -> Optional.ofNullable(secretPatches.get(from.key())))
            .yaml();
    return RunningConfig.read(yaml, running.release(), "the rendered config");
  }

  private List<JsonNode> listed(PatchSet patches, String owner) {
    List<JsonNode> all = new ArrayList<>(patches.open());
    if (!patches.secret().isEmpty()) {
      all.add(Json.object().set("dataFrom", keep(owner, YamlWriter.writeAll(patches.secret()))));
    }
    return all;
  }

  /** Puts the text into the Secret of patches, and returns the reference to it. */
  private JsonNode keep(String owner, String text) {
    secretPatches.put(owner + ".yaml", text);
    return Json.tree(new SecretKeyRef(name + "-patches", owner + ".yaml"));
  }

  /** The specs as the gateway would store them. */
  private static List<Spec> validated(List<JsonNode> resources) {
    Validation validation =
        Validation.of(
            resources.stream().map(resource -> Document.of(resource.deepCopy())).toList(),
            Channel.forUsers("default", InputLimits.DEFAULT));
    if (!validation.violations().isEmpty()) {
      Violation first = validation.violations().get(0);
      throw new ImportRefused(
          "the specs would not be valid: %s: %s: %s"
              .formatted(first.resource(), first.field(), first.message()));
    }
    return validation.manifests().stream().map(ValidDocument.Manifest::spec).toList();
  }

  private static JsonNode resource(String kind, String name, ObjectNode spec) {
    return header(Kind.API_VERSION, kind, name).set("spec", spec);
  }

  private static JsonNode secret(String name, Map<String, String> values) {
    return header("v1", "Secret", name).set("stringData", Json.tree(values));
  }

  private static ObjectNode header(String apiVersion, String kind, String name) {
    ObjectNode document = Json.object().put("apiVersion", apiVersion).put("kind", kind);
    document.putObject("metadata").put("name", name);
    return document;
  }

  private static String asName(String text, int longest) {
    String name = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    name = name.substring(0, Math.min(name.length(), longest)).replaceAll("^-|-$", "");
    return name.isEmpty() ? "talos" : name;
  }
}
