package dev.slipway.model.kinds.cluster;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.Field;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The minor releases of Talos that Slipway makes configs for: the oldest and newest Kubernetes that
 * each runs, and the CoreDNS that its later patch releases install.
 */
public enum TalosRelease {
  V1_9("v1.9", 27, 32, "v1.12.0"),
  V1_10("v1.10", 28, 33, "v1.12.1"),
  V1_11("v1.11", 29, 34, "v1.12.4"),
  V1_12("v1.12", 30, 35, "v1.13.2"),
  V1_13("v1.13", 31, 36, "v1.14.6"),
  V1_14("v1.14", 32, 37, "v1.14.6");

  private final String minor;
  private final int oldestKubernetes;
  private final int newestKubernetes;
  private final String coreDns;

  TalosRelease(String minor, int oldestKubernetes, int newestKubernetes, String coreDns) {
    this.minor = minor;
    this.oldestKubernetes = oldestKubernetes;
    this.newestKubernetes = newestKubernetes;
    this.coreDns = coreDns;
  }

  /** The release of a version such as {@code v1.12} or {@code v1.12.6}. */
  public static Optional<TalosRelease> of(String version) {
    return Arrays.stream(values())
        .filter(release -> (version + ".").startsWith(release.minor + "."))
        .findFirst();
  }

  /** 12 for Talos 1.12. */
  public int minorNumber() {
    return Integer.parseInt(minor.substring("v1.".length()));
  }

  /** Such as {@code v1.12}. */
  public String minor() {
    return minor;
  }

  public String coreDnsImage() {
    return "registry.k8s.io/coredns/coredns:" + coreDns;
  }

  public boolean isAtLeast(TalosRelease other) {
    return compareTo(other) >= 0;
  }

  /** Whether a version is of this release or of a later one that is known. */
  public boolean isReachedBy(@Nullable String version) {
    return version != null && of(version).filter(release -> release.isAtLeast(this)).isPresent();
  }

  public boolean runs(String kubernetesVersion) {
    return IntStream.rangeClosed(oldestKubernetes, newestKubernetes)
        .anyMatch(each -> kubernetesVersion.startsWith("v1." + each + "."));
  }

  static void check(String talosVersion, @Nullable String kubernetesVersion, Field spec) {
    TalosRelease release = of(talosVersion).orElse(null);
    if (release == null) {
      spec.at("talosVersion")
          .reject(
              "is not supported: use one of "
                  + Arrays.stream(values()).map(known -> known.minor).collect(joining(", ")));
      return;
    }
    spec.at("kubernetesVersion")
        .require(
            kubernetesVersion == null || release.runs(kubernetesVersion),
            "must be from v1.%s to v1.%s, which Talos %s supports"
                .formatted(release.oldestKubernetes, release.newestKubernetes, release.minor));
  }
}
