package dev.slipway.simulator.config;

import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.DocumentRules;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a node of one Talos version refuses although {@code talosctl validate} lets it pass. */
final class VersionRules {
  private static final Pattern KUBERNETES = Pattern.compile("v1\\.(\\d{1,3})\\..*");
  // Talos 1.N runs Kubernetes 1.(N+18) to 1.(N+23).
  private static final int OLDEST_OFFSET = 18;
  private static final int NEWEST_OFFSET = 23;

  private VersionRules() {}

  static Optional<String> objection(ParsedConfig config, TalosImage image) {
    return unknownPart(config, image).or(() -> wrongKubernetes(config, image));
  }

  static Optional<String> unknownPart(ParsedConfig config, TalosImage image) {
    return TalosRelease.of(image.version())
        .flatMap(release -> DocumentRules.objection(config.documents(), release))
        .map(clause -> "the config " + clause);
  }

  private static Optional<String> wrongKubernetes(ParsedConfig config, TalosImage image) {
    int talos = image.minor();
    if (talos < 11) {
      return Optional.empty();
    }
    List<String> parts =
        config.controlPlane()
            ? List.of(
                "/machine/kubelet",
                "/cluster/apiServer",
                "/cluster/controllerManager",
                "/cluster/scheduler")
            : List.of("/machine/kubelet");
    return parts.stream()
        .filter(
            part -> config.imageTag(part + "/image").filter(tag -> !runs(talos, tag)).isPresent())
        .findFirst()
        .map(
            part ->
                "%s/image names a Kubernetes version that Talos %s does not run"
                    .formatted(part, image.version()));
  }

  private static boolean runs(int talos, String tag) {
    Matcher version = KUBERNETES.matcher(tag);
    if (!version.matches()) {
      return false;
    }
    int offset = Integer.parseInt(version.group(1)) - talos;
    return offset >= OLDEST_OFFSET && offset <= NEWEST_OFFSET;
  }
}
