package dev.slipway.talos.config;

import static dev.slipway.talos.Fixtures.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Seeded patches: sensible ones that leave a config valid, and arbitrary ones over every key. */
final class RandomPatches {
  private static final List<String> OPERATIONS =
      List.of(
          "[{op: add, path: /cluster/network/cni, value: {name: none}}]",
          "[{op: add, path: /machine/certSANs/-, value: san-#.example.com}, {op: add, path: /machine/certSANs/0, value: 'fd00::#'}]",
          "[{op: replace, path: /machine/install/disk, value: /dev/nvme#n1}]",
          "[{op: add, path: /machine/sysctls, value: {net.core.somaxconn: '#', vm.swappiness: '007'}}, {op: remove, path: /machine/sysctls/vm.swappiness}]",
          "[{op: add, path: /machine/nodeAnnotations, value: {example.com/a: 'on'}}, {op: copy, from: /machine/nodeAnnotations/example.com~1a, path: /machine/nodeAnnotations/b#}]",
          "[{op: add, path: /machine/env, value: {A: 'x#'}}, {op: move, from: /machine/env/A, path: /machine/env/B}]",
          "[{op: test, path: /version, value: v1alpha1}, {op: replace, path: /debug, value: true}]",
          "[{op: add, path: /machine/time, value: {servers: [ntp#.example.com], disabled: false}}]",
          "[{op: add, path: /cluster/extraManifests, value: []}]");
  private static final List<String> STRATEGIC =
      List.of(
          "machine: {sysctls: {vm.max_map_count: 26214#, net.core.somaxconn: ''}}",
          "machine: {certSANs: [again.example.com, 10.0.0.#]}",
          "machine: {install: {disk: '', wipe: true, extraKernelArgs: [console=ttyS#]}}",
          "machine: {features: {kubePrism: {enabled: false, port: 0}}}",
          "machine: {features: {hostDNS: {$patch: delete}}}",
          "machine: {network: {interfaces: [{interface: eth#, dhcp: true, vlans: [{vlanId: 1#, addresses: [10.#.0.2/24]}]}]}}",
          "machine: {network: {interfaces: [{deviceSelector: {physical: true}, addresses: ['fd00:#::2/64'], routes: [{gateway: 'fd00:#::1'}]}]}}",
          "machine: {network: {interfaces: [{deviceSelector: {driver: d#}, mtu: 140#, routes: [{gateway: 10.0.0.#}]}]}}",
          "machine: {kubelet: {extraArgs: {rotate-server-certificates: true}, extraConfig: {maxPods: 11#, featureGates: {Gate#: false}}}}",
          "machine: {registries: {mirrors: {docker.io: {endpoints: ['https://m#.example.com']}}}}",
          "machine: {files: [{path: /var/f#, op: create, permissions: 420, content: \"a: b\\n\\n\"}]}",
          "cluster: {network: {podSubnets: [10.#.0.0/16, 'fd00:#::/56'], serviceSubnets: [10.9#.0.0/16, 'fd01:#::/112']}}",
          "cluster: {proxy: {disabled: true}, allowSchedulingOnControlPlanes: true}",
          "cluster: {apiServer: {auditPolicy: {apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: None}]}}}",
          "cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {exemptions: {namespaces: [ns#]}}}]}}",
          "{apiVersion: v1alpha1, kind: KmsgLogConfig, name: log#, url: 'tcp://192.0.2.#:514/'}",
          "{apiVersion: v1alpha1, kind: ExtensionServiceConfig, name: ups, environment: [A=#], configFiles: [{mountPath: /etc/#, content: c#}]}",
          "{apiVersion: v1alpha1, kind: NetworkRuleConfig, name: api, portSelector: {ports: [5000#], protocol: tcp}, ingress: [{subnet: 10.#.0.0/16}]}",
          "{apiVersion: v1alpha1, kind: TrustedRootsConfig, name: r#, certificates: x}\n---\n{apiVersion: v1alpha1, kind: TrustedRootsConfig, name: r#, $patch: delete}");
  private static final List<String> SINCE_1_12 =
      List.of(
          "{apiVersion: v1alpha1, kind: HostnameConfig, hostname: node-#, auto: 'off'}",
          "{apiVersion: v1alpha1, kind: LinkConfig, name: enp#, mtu: 900#, addresses: [{address: 'fd00:#::3/64'}]}",
          "{apiVersion: v1alpha1, kind: StaticHostConfig, name: 192.0.2.#, hostnames: [h#]}");

  private static final List<String> SINCE_1_13 =
      List.of(
          "{apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {A#: b}}",
          "{apiVersion: v1alpha1, kind: TCPProbeConfig, name: p, endpoint: '192.0.2.#:80', interval: #s}",
          "{apiVersion: v1alpha1, kind: BlackholeRouteConfig, name: 10.#.0.0/16, metric: #}",
          "{apiVersion: v1alpha1, kind: RoutingRuleConfig, name: '100#', src: 10.1.0.0/16, table: '100'}",
          "{apiVersion: v1alpha1, kind: ImageVerificationConfig, rules: [{image: 'r#.example.com/*', skip: true}]}");
  private static final List<String> SINCE_1_14 =
      List.of(
          "{apiVersion: v1alpha1, kind: KubeletConfig, config: {maxPods: 11#}, extraArgs: {node-labels: [a=#, b=#]}}",
          "{apiVersion: v1alpha1, kind: KubeNodeConfig, labels: {rack: r#}, nodeIP: {validSubnets: [10.#.0.0/16]}}",
          "{apiVersion: v1alpha1, kind: KubeNetworkConfig, podSubnets: [10.#.0.0/16], serviceSubnets: [10.9#.0.0/16]}",
          "{apiVersion: v1alpha1, kind: ResolverConfig, nameservers: [{address: 192.0.2.#}]}",
          "{apiVersion: v1alpha1, kind: UnattendedInstallConfig, provisioning: {diskSelector: {match: 'disk.serial == \"s#\"'}}}",
          "{apiVersion: v1alpha1, kind: DiscoveryServiceConfig, name: default, endpoint: 'https://d#.example.com/'}",
          "{apiVersion: v1alpha1, kind: SysctlConfig, params: {vm.max_map_count: 26214#}}",
          "{apiVersion: v1alpha1, kind: EtcFileConfig, name: f#.conf, mode: 420, contents: c#}");
  private static final Map<TalosRelease, List<String>> SINCE =
      new EnumMap<>(
          Map.of(
              TalosRelease.V1_12,
              SINCE_1_12,
              TalosRelease.V1_13,
              SINCE_1_13,
              TalosRelease.V1_14,
              SINCE_1_14));
  private static final Pattern MOVED =
      Pattern.compile(
          "install|kubelet|kubePrism|hostDNS|node[LAT]|apiServer|proxy|discovery|Subnets|/cluster/network|/cluster/clusterName");

  /** Their text must be base64, a token or a known word. */
  private static final Set<String> STRICT_KEYS = Set.of("ca", "token", "crt", "key");

  private final Random random;

  RandomPatches(long seed) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  List<JsonNode> operations(TalosRelease release) {
    return pick(forRelease(OPERATIONS, release), 4).stream()
        .flatMap(JsonNode::valueStream)
        .toList();
  }

  List<JsonNode> strategic(TalosRelease release, int count) {
    List<String> templates = new ArrayList<>(forRelease(STRATEGIC, release));
    SINCE.forEach((first, more) -> templates.addAll(release.isAtLeast(first) ? more : List.of()));
    return pick(templates, count);
  }

  /** Without those that need a section which the release no longer generates. */
  private static List<String> forRelease(List<String> templates, TalosRelease release) {
    return templates.stream()
        .filter(
            text -> !release.isAtLeast(TalosRelease.V1_13) || !text.contains("/machine/network"))
        .filter(text -> !release.isAtLeast(TalosRelease.V1_14) || !MOVED.matcher(text).find())
        .toList();
  }

  /** A document of this kind, unless it must have a value that Talos parses. */
  Optional<JsonNode> document(ConfigSchema table, String kind) {
    Section type = table.kind(kind).orElseThrow();
    ObjectNode document =
        ((ObjectNode) arbitrary(type)).put("apiVersion", "v1alpha1").put("kind", kind);
    if (type.keys().containsKey("name")) {
      document.put("name", kind);
    }
    if (kind.equals("UnattendedInstallConfig")) {
      // talosctl drops a selector that a patch leaves out. Slipway keeps it.
      document.withObject("/provisioning/diskSelector").put("match", "disk.rotational");
    }
    return Optional.<JsonNode>of(document).filter(unused -> !needsScalar(type));
  }

  private static boolean needsScalar(ValueType type) {
    if (type.bare() instanceof ValueType.ListOf list) {
      return list.item() instanceof Section && needsScalar(list.item());
    }
    return type.bare() instanceof Section section
        && section.keys().values().stream()
            .anyMatch(
                key ->
                    (key.always() && key.type().bare() == Plain.SCALAR) || needsScalar(key.type()));
  }

  /** Any value of the type, from so few words and numbers that two patches often meet. */
  JsonNode arbitrary(ValueType type) {
    ValueType bare = type.bare();
    if (bare instanceof Section section) {
      ObjectNode mapping = Json.object();
      section
          .keys()
          .forEach(
              (name, key) -> {
                if (!STRICT_KEYS.contains(name)
                    && isArbitrary(key.type())
                    && random.nextInt(3) > 0) {
                  mapping.set(name, arbitrary(key.type()));
                }
              });
      return mapping;
    }
    if (bare instanceof ValueType.ListOf list) {
      ArrayNode items = Json.mapper().createArrayNode();
      IntStream.range(0, random.nextInt(3)).forEach(unused -> items.add(arbitrary(list.item())));
      return items;
    }
    if (bare instanceof ValueType.MapOf map) {
      return Json.object().set("k" + random.nextInt(2), arbitrary(map.value()));
    }
    return switch ((Plain) bare) {
      case BOOL -> BooleanNode.valueOf(random.nextBoolean());
      case INT, UINT -> Json.tree(random.nextInt(3));
      case ANY ->
          documents(
                  numbered(
                      "{count: #, list: [a#], flag: %s, word: '%s'}"
                          .formatted(random.nextBoolean(), word())))
              .get(0);
      case ARG -> random.nextBoolean() ? Json.tree(List.of("a", word())) : TextNode.valueOf(word());
      case TEXT, SCALAR -> TextNode.valueOf(word());
    };
  }

  /** The table does not say how a scalar that Talos parses is spelt. */
  private static boolean isArbitrary(ValueType type) {
    ValueType bare = type.bare();
    if (bare instanceof ValueType.ListOf list) {
      return isArbitrary(list.item());
    }
    return bare != Plain.SCALAR;
  }

  private String word() {
    return List.of("", "a", "b").get(random.nextInt(3));
  }

  private List<JsonNode> pick(List<String> templates, int count) {
    return IntStream.range(0, count)
        .mapToObj(unused -> numbered(templates.get(random.nextInt(templates.size()))))
        .flatMap(text -> documents(text).stream())
        .toList();
  }

  private String numbered(String template) {
    return template.replace("#", String.valueOf(1 + random.nextInt(2)));
  }
}
